/* Calls that only answer a question. None needs the runtime started. */
#include <stdio.h>

#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/float16.h"
#include "runtime/config.h"

const char *aclGetRecentErrMsg(void)
{
    return fh_take_messages();
}

static int check_level(const char *call, aclrtLastErrLevel level)
{
    FH_TRY(fh_enter(call));
    if (level != ACL_RT_THREAD_LEVEL)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "level is %d; it must be ACL_RT_THREAD_LEVEL",
                       (int)level);
    return 0;
}

aclError aclrtGetLastError(aclrtLastErrLevel level)
{
    FH_TRY(check_level(__func__, level));
    return fh_take_last_error();
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel level)
{
    FH_TRY(check_level(__func__, level));
    return fh_last_error();
}

aclError aclrtGetVersion(int32_t *majorVersion, int32_t *minorVersion, int32_t *patchVersion)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(majorVersion, "majorVersion"));
    FH_TRY(fh_require(minorVersion, "minorVersion"));
    FH_TRY(fh_require(patchVersion, "patchVersion"));
    /* The version of the interface, of which only the major number is documented. */
    *majorVersion = 1;
    *minorVersion = 0;
    *patchVersion = 0;
    return 0;
}

aclError aclsysGetCANNVersion(aclCANNPackageName name, aclCANNPackageVersion *version)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(version, "version"));
    if ((unsigned)name > ACL_PKG_NAME_DRIVER)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "name is %d; it must be an aclCANNPackageName, 0 to %d", (int)name,
                       ACL_PKG_NAME_DRIVER);
    *version = (aclCANNPackageVersion){.version = FH_CANN_VERSION};
    sscanf(version->version, "%63[0-9].%63[0-9].%63[0-9]", version->majorVersion,
           version->minorVersion, version->releaseVersion);
    return 0;
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t *value)
{
    const struct fh_config *config;
    struct fh_processor processor;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(value, "value"));
    if ((unsigned)deviceInfo > ACL_DEVICE_INFO_L2_SIZE)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "deviceInfo is %d; it must be an aclDeviceInfo, 0 to %d", (int)deviceInfo,
                       ACL_DEVICE_INFO_L2_SIZE);
    FH_TRY(fh_get_config(&config));
    FH_TRY(fh_check_device(config, (int32_t)deviceId, "deviceId"));
    FH_TRY(config->backend->processor_info(config->ordinals[deviceId], &processor));
    *value = deviceInfo == ACL_DEVICE_INFO_L2_SIZE ? processor.shared_cache_bytes : processor.cores;
    return 0;
}

aclError aclrtGetRunMode(aclrtRunMode *runMode)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(runMode, "runMode"));
    *runMode = ACL_HOST;
    return 0;
}

aclError aclrtGetDeviceCount(uint32_t *count)
{
    const struct fh_config *config;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(count, "count"));
    FH_TRY(fh_get_config(&config));
    *count = (uint32_t)config->device_count;
    return 0;
}

const char *aclrtGetSocName(void)
{
    const struct fh_config *config;
    return fh_enter(__func__) || fh_get_config(&config) ? NULL : config->chip->name;
}

size_t aclDataTypeSize(aclDataType dataType)
{
    return (size_t)fh_dtype_width(dataType);
}

float aclFloat16ToFloat(aclFloat16 value)
{
    return fh_f16_to_float(value);
}

aclFloat16 aclFloatToFloat16(float value)
{
    return fh_float_to_f16(value);
}
