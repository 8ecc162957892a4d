#include "runtime/init.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

#include "acl/acl_rt.h"
#include "base/error.h"
#include "runtime/callback.h"
#include "runtime/context.h"
#include "runtime/event.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t acl_references;
static bool aclnn_is_started;
static _Atomic(const struct fh_config *) started_config;

int fh_enter_started(const char *call, const struct fh_config **config)
{
    FH_TRY(fh_enter(call));
    *config = started_config;
    if (!*config)
        return FH_FAIL(ACL_ERROR_UNINITIALIZE,
                       "the runtime is not initialised; call aclInit first");
    return 0;
}

/* The file tunes a card's dumps and profiling, none of which applies here, so it is not parsed.
 * A wrong path or a file of another kind would still fail on a card. */
static int check_config_file(const char *path)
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
    int first = 0;
    int last = 0;
    for (int c; (c = getc(file)) != EOF;)
        if (isascii(c) && !isspace(c)) { /* which skips a byte-order mark too */
            first = first ? first : c;
            last = c;
        }
    fclose(file);
    if (first && (first != '{' || last != '}'))
        return FH_FAIL(ACL_ERROR_PARSE_FILE,
                       "configPath \"%s\" must hold a JSON object, such as {}", path);
    return 0;
}

static int start(const char *config_path)
{
    FH_TRY(check_config_file(config_path));
    if (started_config)
        return 0;
    const struct fh_config *config;
    fh_forget_config();
    FH_TRY(fh_get_config(&config));
    fh_refuse_forked_children();
    started_config = config;
    return 0;
}

/* Memory stays valid, since destructors often free it after aclFinalize. */
static void stop_if_unused(void)
{
    if (acl_references > 0 || aclnn_is_started || !started_config)
        return;
    started_config = NULL;
    fh_close_contexts();
    fh_close_events();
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
