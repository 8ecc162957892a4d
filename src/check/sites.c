#include "check/sites.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "check/python.h"

enum { MOST_FRAMES = 24 };

struct fh_site {
    const char *call;
    const struct fh_python_stack *python;
    void *frames[MOST_FRAMES]; /* NULL past the last */
};

static int compare_sites(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct fh_site));
}

/* Whether a return address is in one of our libraries. */
static bool is_ours(void *frame)
{
    static const char *const names[] = {"libascendcl.so", "libnnopbase.so", "libopapi.so",
                                        "libhccl.so", "libhcomm.so"};
    Dl_info place;
    if (!dladdr(frame, &place))
        return false;
    for (size_t i = 0; i < FH_COUNT_OF(names); i++)
        if (strcmp(basename(place.dli_fname), names[i]) == 0)
            return true;
    return false;
}

/* A stack as captured, and the site that it is once our own frames are off. */
struct capture {
    struct fh_site stack;
    const struct fh_site *site;
};

static void *captures, *sites;

static void *keep(const void *key, size_t bytes, void **tree)
{
    void **found = tfind(key, tree, compare_sites);
    if (found)
        return *found;
    void *copy = malloc(bytes);
    if (copy && tsearch(memcpy(copy, key, bytes), tree, compare_sites))
        return copy;
    free(copy);
    return NULL;
}

static const struct fh_site *callers_part(const struct fh_site *stack)
{
    int first = 0;
    /* A sanitizer puts a frame of its own first. */
    while (first < MOST_FRAMES && (first == 0 || is_ours(stack->frames[first])))
        first++;
    struct fh_site site = {stack->call, stack->python, {NULL}};
    memcpy(site.frames, stack->frames + first, (MOST_FRAMES - first) * sizeof(void *));
    return keep(&site, sizeof site, &sites);
}

static int (*unwind)(void **frames, int most) = backtrace;

/* libunwind remembers the size of each frame, which makes it many times quicker than glibc. It is
 * not linked, since it would then also replace the unwinder of the program's exceptions. */
void fh_find_unwinder(void)
{
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL),
         *function = library ? dlsym(library, "unw_backtrace") : NULL;
    if (function)
        memcpy(&unwind, &function, sizeof function);
}

const struct fh_site *fh_this_site(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct capture key = {{fh_current_call(), fh_python_stack_of_call(), {NULL}}, NULL};
    unwind(key.stack.frames, MOST_FRAMES);
    pthread_mutex_lock(&lock);
    struct capture *capture = keep(&key, sizeof key, &captures);
    if (capture && !capture->site)
        capture->site = callers_part(&capture->stack);
    const struct fh_site *site = capture ? capture->site : NULL;
    pthread_mutex_unlock(&lock);
    return site;
}

const char *fh_call_at(const struct fh_site *site)
{
    return site ? site->call : "a call";
}

struct printing {
    bool has_line, has_reached_main;
    const char *symbol;
    FILE *to;
};

static void print_function(struct printing *printing, const char *function)
{
    /* Only a program that has C++ names has the library that reads them. */
    char *(*demangle)(const char *, char *, size_t *, int *) =
        dlsym(RTLD_DEFAULT, "__cxa_demangle");
    char *plain =
        demangle && strncmp(function, "_Z", 2) == 0 ? demangle(function, NULL, NULL, NULL) : NULL;
    /* PyTorch's templates have names of thousands of characters. */
    enum { LONGEST_NAME = 160 };
    const char *name = plain ? plain : function;
    fprintf(printing->to, "    at %.*s%s", LONGEST_NAME, name,
            strlen(name) > LONGEST_NAME ? "..." : "");
    free(plain);
    printing->has_reached_main = strcmp(function, "main") == 0;
}

static int print_line(void *data, uintptr_t address, const char *file, int line,
                      const char *function)
{
    (void)address;
    struct printing *printing = data;
    if (file && function) {
        print_function(printing, function);
        fprintf(printing->to, " (%s:%d)\n", file, line);
        printing->has_line = true;
    }
    return 0;
}

static void note_symbol(void *data, uintptr_t address, const char *name, uintptr_t start,
                        uintptr_t size)
{
    (void)address, (void)start, (void)size;
    ((struct printing *)data)->symbol = name;
}

/* A program with no debug information is no failure. */
static void ignore_failure(void *data, const char *message, int code)
{
    (void)data, (void)message, (void)code;
}

void fh_print_stack(FILE *to, const struct fh_site *site)
{
    static struct backtrace_state *state;
    /* Between the client's call and its user's line are only the client and the interpreter. */
    int shown = site->python ? 1 : MOST_FRAMES;
    if (!state)
        state = backtrace_create_state(NULL, false, ignore_failure, NULL);
    for (int i = 0; state && i < shown && site->frames[i]; i++) {
        uintptr_t call = (uintptr_t)site->frames[i] - 1;
        struct printing printing = {.to = to};
        Dl_info place;
        backtrace_pcinfo(state, call, print_line, ignore_failure, &printing);
        if (!printing.has_line && dladdr((void *)call, &place)) {
            backtrace_syminfo(state, call, note_symbol, ignore_failure, &printing);
            print_function(&printing, printing.symbol ? printing.symbol : "?");
            fprintf(to, " (%s+0x%tx)\n", place.dli_fname, (char *)call - (char *)place.dli_fbase);
        }
        if (printing.has_reached_main)
            return;
    }
    if (site->python)
        fputs(fh_python_stack_text(site->python), to);
}
