#include "runtime/api/init.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "acl/acl_rt.h"
#include "base/error.h"
#include "runtime/api/context.h"
#include "runtime/api/event.h"
#include "runtime/callback.h"
#include "runtime/graph.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t acl_references;
static bool aclnn_is_started;

/* Of all that the file may hold, only the default device applies here, so it is not parsed. */
static int find_default_device(const char *text, int *device)
{
    static const char pattern[] =
        "\"default_device\"[[:space:]]*:[[:space:]]*\"?([0-9]{1,9})[^0-9]";
    regex_t expression;
    regmatch_t parts[2];
    if (regcomp(&expression, pattern, REG_EXTENDED) != 0)
        return fh_out_of_memory("reading configPath");
    if (regexec(&expression, text, FH_COUNT_OF(parts), parts, 0) == 0)
        *device = (int)strtol(text + parts[1].rm_so, NULL, 10);
    regfree(&expression);
    return 0;
}

static bool is_object(const char *text, ssize_t length)
{
    int first = 0, last = 0;
    for (ssize_t i = 0; i < length; i++)
        if (isascii(text[i]) && !isspace(text[i])) { /* which skips a byte-order mark too */
            last = (unsigned char)text[i];
            first = first ? first : last;
        }
    return !first || (first == '{' && last == '}');
}

/* A wrong path or a file of another kind would fail on a card too. */
static int read_config_file(const char *path, int *default_device)
{
    if (!path || !*path)
        return 0;
    struct stat facts;
    bool is_special = stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
    FILE *file = is_special ? NULL : fopen(path, "re");
    if (!file)
        return FH_FAIL(ACL_ERROR_INVALID_FILE,
                       "configPath \"%s\" cannot be read (%s); pass NULL or a JSON file", path,
                       is_special ? "not a regular file" : strerror(errno));
    char *text = NULL;
    size_t room = 0;
    ssize_t length = getdelim(&text, &room, '\0', file);
    fclose(file);
    int status = 0;
    if (!is_object(text, length))
        status = FH_FAIL(ACL_ERROR_PARSE_FILE,
                         "configPath \"%s\" must hold a JSON object, such as {}", path);
    else if (length > 0)
        status = find_default_device(text, default_device);
    free(text);
    return status;
}

static int start(const char *config_path)
{
    int default_device = FH_NO_DEFAULT_DEVICE;
    FH_TRY(read_config_file(config_path, &default_device));
    if (fh_is_started())
        return 0;
    const struct fh_config *config;
    fh_forget_config();
    FH_TRY(fh_get_config(&config));
    if (default_device != FH_NO_DEFAULT_DEVICE)
        FH_TRY(fh_set_default_device(config, default_device));
    fh_refuse_forked_children();
    fh_set_started(config);
    return 0;
}

/* Memory stays valid, since destructors often free it after aclFinalize. */
static void stop_if_unused(void)
{
    if (acl_references > 0 || aclnn_is_started || !fh_is_started())
        return;
    fh_set_started(NULL);
    fh_close_contexts();
    fh_close_events();
    fh_retire_graphs();
    fh_drop_reports();
    fh_forget_config();
}

aclError aclInit(const char *configPath)
{
    FH_TRY(fh_enter(__func__));
    pthread_mutex_lock(&lock);
    int status = acl_references > 0 ? 0 : start(configPath);
    if (status == 0 && acl_references++ > 0)
        status = FH_FAIL(ACL_ERROR_REPEAT_INITIALIZE,
                         "the runtime is initialised already, and stays usable");
    pthread_mutex_unlock(&lock);
    return status;
}

static int drop_references(bool all, uint64_t *left)
{
    pthread_mutex_lock(&lock);
    int status = 0;
    if (acl_references == 0) {
        status = FH_FAIL(ACL_ERROR_REPEAT_FINALIZE,
                         "the runtime is not initialised, or was finalised already");
    } else {
        acl_references = all ? 0 : acl_references - 1;
        stop_if_unused();
    }
    if (left)
        *left = acl_references;
    pthread_mutex_unlock(&lock);
    return status;
}

aclError aclFinalize(void)
{
    FH_TRY(fh_enter(__func__));
    return drop_references(true, NULL);
}

aclError aclFinalizeReference(uint64_t *refCount)
{
    FH_TRY(fh_enter(__func__));
    return drop_references(false, refCount);
}

int fh_start_for_aclnn(const char *config_path)
{
    pthread_mutex_lock(&lock);
    int status = start(config_path);
    if (status == 0)
        aclnn_is_started = true;
    pthread_mutex_unlock(&lock);
    return status;
}

int fh_stop_for_aclnn(void)
{
    pthread_mutex_lock(&lock);
    aclnn_is_started = false;
    stop_if_unused();
    pthread_mutex_unlock(&lock);
    return 0;
}
