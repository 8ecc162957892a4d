#include "runtime/context.h"

#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/init.h"
#include "runtime/peers.h"
#include "runtime/stream.h"

static struct fh_pool contexts = FH_POOL(FH_KIND_CONTEXT, "context", struct fh_context, NULL);

/* A handle, so that a context destroyed by another thread stops being current here too. */
static _Thread_local aclrtContext current;

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static struct device {
    aclrtContext default_context;
    uint64_t references;
} devices[FH_MAX_DEVICES];

static _Atomic(aclrtContext) fallback;

/* Acquired, or NULL. */
static struct fh_context *find_current(void)
{
    struct fh_context *context = fh_pool_acquire(&contexts, current);
    return context ? context : fh_pool_acquire(&contexts, fallback);
}

static int acquire_current(struct fh_context **context)
{
    *context = find_current();
    if (!*context)
        return FH_FAIL(ACL_ERROR_RT_CONTEXT_NULL,
                       "%s; call aclrtSetDevice or aclrtSetCurrentContext on this thread",
                       current ? "this thread's context was destroyed"
                               : "this thread has no device");
    return 0;
}

int fh_acquire_current_context(struct fh_context **context)
{
    return fh_as_finding(FH_NO_DEVICE, current, acquire_current(context));
}

/* Programs ask in order to learn whether there is one, so a failure here is no mistake. */
static int ask_for_device(int *device)
{
    struct fh_context *context;
    FH_TRY(acquire_current(&context));
    *device = context->device;
    fh_release(context);
    return 0;
}

int fh_current_device(int *device)
{
    return fh_as_finding(FH_NO_DEVICE, current, ask_for_device(device));
}

static FH_OFF_PATH int refuse_halted(struct fh_context *context)
{
    context->is_refusing = true;
    struct fh_fault cause = fh_first_fault(&context->halting);
    return FH_FAIL(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
                   "the context has stopped, since %s failed on a stream in the mode "
                   "ACL_STOP_ON_FAILURE: %s; reset the device or use a new context",
                   cause.call, fh_fault_text(&cause).chars);
}

int fh_check_running(struct fh_context *context)
{
    return context->is_halted ? refuse_halted(context) : 0;
}

int fh_check_failure_was_seen(void)
{
    struct fh_context *context = *fh_latest_message() ? find_current() : NULL;
    if (!context)
        return 0;
    int status = fh_check_running(context);
    fh_release(context);
    return status;
}

void fh_expect_device(void)
{
    if (!fh_pool_find(&contexts, current) && !fallback)
        fh_check_mistake(FH_NO_DEVICE, current, "The thread that queues this work has no device.");
}

int fh_check_is_current(const struct fh_context *context)
{
    const struct fh_context *found = fh_pool_find(&contexts, current);
    if (found && found != context && !fh_is_retired(context))
        return FH_FAIL(ACL_ERROR_RT_STREAM_CONTEXT,
                       "the stream belongs to context %p on device %d, which must be current; the "
                       "current context is %p",
                       fh_handle_of(context), context->device, current);
    return 0;
}

static int create_context(const struct fh_config *config, int device, bool is_default,
                          aclrtContext *handle)
{
    struct fh_context *context = fh_pool_create(&contexts);
    if (!context)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    *context = (struct fh_context){.config = config,
                                   .device = device,
                                   .is_default = is_default,
                                   .halting.lock = PTHREAD_MUTEX_INITIALIZER};
    int status = fh_create_stream(context, &context->default_stream);
    if (status == 0)
        *handle = fh_publish(context);
    else
        fh_release(context);
    return status;
}

int fh_set_default_device(const struct fh_config *config, int device)
{
    FH_TRY(fh_check_device(config, device, "default_device in configPath"));
    FH_TRY(create_context(config, device, true, &devices[device].default_context));
    fallback = devices[device].default_context;
    return 0;
}

aclError aclrtSetDevice(int32_t deviceId)
{
    const struct fh_config *config;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(fh_check_device(config, deviceId, "deviceId"));
    struct device *device = &devices[deviceId];
    pthread_mutex_lock(&devices_lock);
    int status = device->default_context
                     ? 0
                     : create_context(config, deviceId, true, &device->default_context);
    if (status == 0) {
        device->references++;
        current = device->default_context;
    }
    pthread_mutex_unlock(&devices_lock);
    return status;
}

aclError aclrtGetDevice(int32_t *deviceId)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(deviceId, "deviceId"));
    return ask_for_device(deviceId);
}

/* Programs go on using their handles after a reset, so it only waits and clears failures. */
static int reset_device(const char *call, int32_t id, bool forced)
{
    const struct fh_config *config;
    FH_TRY(fh_enter_started(call, &config));
    FH_TRY(fh_check_device(config, id, "deviceId"));
    pthread_mutex_lock(&devices_lock);
    uint64_t had = devices[id].references;
    devices[id].references = forced || had == 0 ? 0 : had - 1;
    struct fh_context *context =
        forced || had <= 1 ? fh_pool_acquire(&contexts, devices[id].default_context) : NULL;
    pthread_mutex_unlock(&devices_lock);

    int status = 0;
    if (forced && had == 0)
        status =
            FH_FAIL(ACL_ERROR_RT_CONTEXT_NULL, "device %d is not set, or was reset already", id);
    else if (context)
        status = fh_reset_streams(context);
    if (context)
        fh_release(context);
    return status;
}

aclError aclrtResetDevice(int32_t deviceId)
{
    return reset_device(__func__, deviceId, false);
}

aclError aclrtResetDeviceForce(int32_t deviceId)
{
    return reset_device(__func__, deviceId, true);
}

aclError aclrtCreateContext(aclrtContext *context, int32_t deviceId)
{
    const struct fh_config *config;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(fh_require(context, "context"));
    FH_TRY(fh_check_device(config, deviceId, "deviceId"));
    FH_TRY(create_context(config, deviceId, false, context));
    current = *context;
    return 0;
}

static int acquire_context(aclrtContext handle, struct fh_context **context)
{
    *context = fh_pool_acquire(&contexts, handle);
    if (*context)
        return 0;
    int code = handle ? ACL_ERROR_RT_CONTEXT_NULL : ACL_ERROR_INVALID_PARAM;
    fh_report_handle(&contexts, handle, "context", code);
    return code;
}

aclError aclrtDestroyContext(aclrtContext context)
{
    struct fh_context *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(acquire_context(context, &found));
    int status = found->is_default ? FH_FAIL(ACL_ERROR_INVALID_PARAM,
                                             "context is the default context of device %d; only "
                                             "one from aclrtCreateContext can be destroyed",
                                             found->device)
                                   : fh_reset_streams(found);
    if (status == 0 && fh_retire(found))
        fh_close_default_stream(found);
    fh_release(found);
    return status;
}

aclError aclrtSetCurrentContext(aclrtContext context)
{
    struct fh_context *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(acquire_context(context, &found));
    current = context;
    fh_release(found);
    return 0;
}

aclError aclrtGetCurrentContext(aclrtContext *context)
{
    int device;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(context, "context"));
    FH_TRY(ask_for_device(&device));
    *context = fh_pool_find(&contexts, current) ? current : fallback;
    return 0;
}

void fh_close_contexts(void)
{
    fh_close_streams();
    pthread_mutex_lock(&devices_lock);
    memset(devices, 0, sizeof devices);
    fallback = NULL;
    pthread_mutex_unlock(&devices_lock);
    fh_forget_peers();

    struct fh_context *context;
    for (uint32_t cursor = 0; (context = fh_pool_next(&contexts, &cursor)); fh_release(context))
        fh_retire(context);
}
