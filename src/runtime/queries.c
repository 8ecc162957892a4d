/* Calls that only answer a question. None needs the runtime started. */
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
