#include "runtime/api/init.h"

#include <dlfcn.h>

#include "acl/acl_rt.h"
#include "base/error.h"
#include "runtime/api/context.h"
#include "runtime/api/event.h"
#include "runtime/backends.h"
#include "runtime/callback.h"
#include "runtime/graph.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t acl_references;
static bool aclnn_is_started;

/* Of all that the file may hold, only the default device applies here. */
static int read_config_file(const char *path, int *default_device)
{
    if (!path || !*path)
        return 0;
    int (*read_file)(const char *, int *) =
        fh_module_symbol("libfoothill_json.so", "fh_read_acl_config");
    if (!read_file)
        return FH_FAIL(ACL_ERROR_INVALID_FILE,
                       "reading configPath needs Jansson (%s); on Debian and Ubuntu, install "
                       "libjansson-dev, and build Foothill again",
                       dlerror());
    return read_file(path, default_device);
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
