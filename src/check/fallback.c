#include "check/fallback.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "check/python.h"
#include "check/remarks.h"
#include "check/sites.h"

/* PyTorch enters each operator through at::_ops::NAME::call, or redispatch. */
static struct fh_text operator_in(const char *symbol)
{
    static const char prefix[] = "_ZN2at4_ops";
    struct fh_text name = {""};
    if (strncmp(symbol, prefix, strlen(prefix)) == 0) {
        char *start;
        long length = strtol(symbol + strlen(prefix), &start, 10);
        fh_append(&name, "aten::%.*s", (int)length, start);
    }
    return name;
}

static bool only_moves(const char *name)
{
    static const char *const starts[] = {
        "aten::to_",        "aten::_to_c",      "aten::copy_",
        "aten::_copy_from", "aten::contiguous", "aten::clone",
        "aten::type_as",    "aten::item",       "aten::_local_scalar_dense"};
    for (size_t i = 0; i < FH_COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const char *intern(const char *name)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *names;
    pthread_mutex_lock(&lock);
    char **found = tfind(name, &names, compare_names), *kept = found ? *found : strdup(name);
    if (!found && kept && !tsearch(kept, &names, compare_names)) {
        free(kept);
        kept = NULL;
    }
    pthread_mutex_unlock(&lock);
    return kept;
}

/* The innermost operator that does more than move data, or NULL. */
static const char *find_operator(bool *is_declared)
{
    const char *symbols[FH_MOST_CALLERS];
    int count = fh_find_callers(symbols);
    for (int i = 0; i < count; i++) {
        *is_declared |= strstr(symbols[i], "6native12cpu_fallback") != NULL;
        struct fh_text name = operator_in(symbols[i]);
        if (strcmp(name.chars, "aten::_local_scalar_dense") == 0)
            return NULL; /* one number, such as a size */
        if (name.chars[0] && !only_moves(name.chars))
            return intern(name.chars);
    }
    return *is_declared ? "an operator" : NULL;
}

FH_OFF_PATH bool fh_watch_transfer(bool is_upload)
{
    static _Thread_local const char *downloader, *counted;
    static _Thread_local const struct fh_python_stack *origin;
    const struct fh_python_stack *stack = fh_python_stack_of_call();
    bool is_declared = false;
    const char *name = stack ? find_operator(&is_declared) : NULL;
    bool follows_download = name == downloader && stack == origin;
    /* One with no tensor among its inputs downloads nothing. */
    if (is_upload && name && (follows_download || (is_declared && name != counted))) {
        fh_remark(&(struct fh_remark_key){FH_SENT_TO_THE_CPU, FH_EVERY_FAMILY, name,
                                          .cure = "Write it with operators that the NPU has, or "
                                                  "keep it out of the inner loop"},
                  "");
        counted = follows_download ? name : NULL;
    }
    downloader = is_upload ? NULL : name;
    origin = stack;
    return downloader;
}
