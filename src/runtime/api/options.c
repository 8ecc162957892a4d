/* Options that tune a card. Each asks for what Foothill does anyway, or is refused. */
#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/stream.h"

/* Clients read back what they set. The highest level of determinism is 3. */
enum { HIGHEST_LEVEL = 3 };
static _Atomic int64_t levels[ACL_OPT_STRONG_CONSISTENCY + 1];

static int check_option(aclSysParamOpt option)
{
    if ((unsigned)option < FH_COUNT_OF(levels))
        return 0;
    return FH_FAIL(ACL_ERROR_INVALID_PARAM, "opt is %d; it must be an aclSysParamOpt, 0 to %d",
                   (int)option, ACL_OPT_STRONG_CONSISTENCY);
}

static int check_level(aclSysParamOpt option, int64_t level)
{
    FH_TRY(check_option(option));
    if (option == ACL_OPT_ENABLE_DEBUG_KERNEL && level != 0)
        return FH_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                       "there are no debug kernels; run the program with `foothill check`");
    if (level < 0 || level > HIGHEST_LEVEL)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "value is %" PRId64 "; it must be 0 to %d", level,
                       HIGHEST_LEVEL);
    return 0;
}

aclError aclrtSetSysParamOpt(aclSysParamOpt opt, int64_t value)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(check_level(opt, value));
    atomic_store_explicit(&levels[opt], value, memory_order_relaxed);
    return 0;
}

aclError aclrtGetSysParamOpt(aclSysParamOpt opt, int64_t *value)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(check_option(opt));
    FH_TRY(fh_require(value, "value"));
    *value = levels[opt];
    return 0;
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value)
{
    FH_TRY(fh_enter(__func__));
    return check_level(opt, value);
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode)
{
    FH_TRY(fh_enter(__func__));
    if (mode == ACL_RT_OVERFLOW_MODE_INFNAN)
        return 0;
    return FH_FAIL(mode == ACL_RT_OVERFLOW_MODE_SATURATION ? ACL_ERROR_RT_FEATURE_NOT_SUPPORT
                                                           : ACL_ERROR_INVALID_PARAM,
                   "mode is %d; it must be ACL_RT_OVERFLOW_MODE_INFNAN, since floats here always "
                   "overflow to infinity" FH_OUR_GAP,
                   (int)mode);
}

/* The switch only feeds a status that no call here reads. */
aclError aclrtSetStreamOverflowSwitch(aclrtStream stream, uint32_t flag)
{
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    if (flag > 1)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "flag is %" PRIu32 "; it must be 0 or 1", flag);
    FH_TRY(fh_acquire_stream(stream, &found));
    fh_release(found);
    return 0;
}

/* A limit that suits a card would end correct work on a slower processor. */
aclError aclrtSetOpExecuteTimeOut(uint32_t timeout)
{
    (void)timeout;
    return fh_enter(__func__);
}

/* Nor is a wait for an event limited: the collectives that it is meant for have their own limit. */
aclError aclrtSetOpWaitTimeout(uint32_t timeout)
{
    (void)timeout;
    return fh_enter(__func__);
}

void aclAppLog(aclLogLevel logLevel, const char *func, const char *file, uint32_t line,
               const char *fmt, ...)
{
    (void)logLevel, (void)func, (void)file, (void)line, (void)fmt;
}
