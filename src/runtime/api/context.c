/* The public calls on devices and contexts. */
#include "runtime/api/context.h"

#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/api/peers.h"
#include "runtime/waits.h"

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static struct device {
    aclrtContext default_context;
    uint64_t references;
} devices[FH_MAX_DEVICES];

static int create_context(const struct fh_config *config, int device, bool is_default,
                          aclrtContext *handle)
{
    struct fh_context *context = fh_new_context(config, device, is_default);
    if (!context)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    int status = fh_create_stream(context, true, &context->default_stream);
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
    fh_set_fallback_context(devices[device].default_context);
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
        fh_set_current_context(device->default_context);
    }
    pthread_mutex_unlock(&devices_lock);
    return status;
}

aclError aclrtGetDevice(int32_t *deviceId)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(deviceId, "deviceId"));
    return fh_ask_for_device(deviceId);
}

aclError aclrtGetPrimaryCtxState(int32_t deviceId, uint32_t *flags, int32_t *active)
{
    const struct fh_config *config;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(fh_check_device(config, deviceId, "deviceId"));
    FH_TRY(fh_require(active, "active"));
    pthread_mutex_lock(&devices_lock);
    *active = devices[deviceId].references > 0;
    pthread_mutex_unlock(&devices_lock);
    if (flags)
        *flags = 0;
    return 0;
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
        forced || had <= 1 ? fh_find_context(devices[id].default_context) : NULL;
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
    fh_set_current_context(*context);
    return 0;
}

aclError aclrtDestroyContext(aclrtContext context)
{
    struct fh_context *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_acquire_context(context, &found));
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
    FH_TRY(fh_acquire_context(context, &found));
    fh_set_current_context(context);
    fh_release(found);
    return 0;
}

aclError aclrtGetCurrentContext(aclrtContext *context)
{
    int device;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(context, "context"));
    FH_TRY(fh_ask_for_device(&device));
    *context = fh_current_context();
    return 0;
}

void fh_close_contexts(void)
{
    fh_close_streams();
    pthread_mutex_lock(&devices_lock);
    memset(devices, 0, sizeof devices);
    pthread_mutex_unlock(&devices_lock);
    fh_forget_peers();
    fh_retire_contexts();
}
