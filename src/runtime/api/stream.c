/* The public calls on streams. */
#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/capture.h"
#include "runtime/waits.h"

static FH_HOT_PATH int synchronize_stream(const char *call, aclrtStream handle, int32_t timeout)
{
    fh_deadline deadline;
    struct fh_stream *stream;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_deadline_after(timeout, &deadline));
    FH_TRY(fh_acquire_stream(handle, &stream));
    int status = fh_synchronize_stream(stream, deadline);
    fh_release(stream);
    return status;
}

aclError aclrtSynchronizeStream(aclrtStream stream)
{
    return synchronize_stream(__func__, stream, -1);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout)
{
    return synchronize_stream(__func__, stream, timeout);
}

static int synchronize_current_device(const char *call, int32_t timeout)
{
    fh_deadline deadline;
    int device;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_deadline_after(timeout, &deadline));
    FH_TRY(fh_current_device(&device));
    return fh_synchronize_device(device, deadline);
}

aclError aclrtSynchronizeDevice(void)
{
    return synchronize_current_device(__func__, -1);
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout)
{
    return synchronize_current_device(__func__, timeout);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus *status)
{
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(status, "status"));
    FH_TRY(fh_acquire_stream(stream, &found));
    int result = fh_check_not_captured(found, "querying it");
    if (result == 0)
        result = fh_wait_openly(found, FH_AT_ONCE);
    fh_release(found);
    *status = result == 0 ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    return result == FH_NOT_READY ? 0 : result;
}

/* Creating, configuring and destroying */

static int create_stream(const char *call, aclrtStream *stream)
{
    struct fh_context *context;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_require(stream, "stream"));
    FH_TRY(fh_acquire_current_context(&context));
    int status = fh_create_stream(context, false, stream);
    fh_release(context);
    return status;
}

aclError aclrtCreateStream(aclrtStream *stream)
{
    return create_stream(__func__, stream);
}

/* Both are hints to a card's scheduler, and any value is allowed. */
aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flag)
{
    (void)priority;
    (void)flag;
    return create_stream(__func__, stream);
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode)
{
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    if (mode != ACL_CONTINUE_ON_FAILURE && mode != ACL_STOP_ON_FAILURE)
        return FH_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "mode is %" PRIu64 "; it must be ACL_CONTINUE_ON_FAILURE or ACL_STOP_ON_FAILURE", mode);
    FH_TRY(fh_acquire_stream(stream, &found));
    enum fh_failure_mode unset = FH_MODE_UNSET;
    bool was_unset = atomic_compare_exchange_strong(&found->failure_mode, &unset,
                                                    mode == ACL_STOP_ON_FAILURE ? FH_MODE_STOP
                                                                                : FH_MODE_CONTINUE);
    fh_release(found);
    return was_unset ? 0
                     : FH_FAIL(ACL_ERROR_INVALID_PARAM,
                               "the stream has a failure mode already; it can be set once");
}

/* The trace always has the operators' shapes, so the switch has no effect. */
aclError aclrtSetStreamAttribute(aclrtStream stream, aclrtStreamAttr stmAttrType,
                                 aclrtStreamAttrValue *value)
{
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(value, "value"));
    FH_TRY(fh_acquire_stream(stream, &found));
    fh_release(found);
    if (stmAttrType != ACL_STREAM_ATTR_CACHE_OP_INFO)
        return FH_FAIL(
            ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
            "stmAttrType is %d; only ACL_STREAM_ATTR_CACHE_OP_INFO is supported" FH_OUR_GAP,
            (int)stmAttrType);
    return 0;
}

static int destroy_stream(const char *call, aclrtStream handle, bool waits)
{
    struct fh_stream *stream;
    FH_TRY(fh_enter(call));
    if (!handle)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "stream is NULL, and the default stream cannot be destroyed");
    FH_TRY(fh_acquire_stream(handle, &stream));
    int status = fh_check_is_current(stream->context);
    if (status == 0)
        status = fh_check_not_captured(stream, "destroying it");
    if (status == 0 && waits)
        status = fh_wait_for_stream(stream, FH_NEVER);
    if (status == 0)
        status = fh_close_stream(stream);
    if (status == 0 && waits)
        status = fh_report_stream_faults(stream, UINT64_MAX);
    fh_release(stream);
    return status;
}

aclError aclrtDestroyStream(aclrtStream stream)
{
    return destroy_stream(__func__, stream, true);
}

aclError aclrtDestroyStreamForce(aclrtStream stream)
{
    return destroy_stream(__func__, stream, false);
}
