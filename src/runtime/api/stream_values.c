#include "base/error.h"
#include "base/pool.h"
#include "runtime/allocations.h"
#include "runtime/submit.h"

static int submit(struct fh_stream *stream, const struct fh_task *task)
{
    struct fh_extent extent = {"devAddr", task->value.address, 0, sizeof(uint64_t)};
    struct fh_place place;
    FH_TRY(fh_use_memory(&extent, stream, ACL_ERROR_INVALID_PARAM, &place));
    if (place.where != FH_IN_DEVICE || (uintptr_t)extent.base % sizeof(uint64_t) != 0)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "devAddr is %p; it must be a multiple of 8, in memory from aclrtMalloc",
                       extent.base);
    return fh_submit(stream, task);
}

static int queue_value(aclrtStream stream, struct fh_task task)
{
    struct fh_stream *found;
    FH_TRY(fh_require(task.value.address, "devAddr"));
    FH_TRY(fh_acquire_running_stream(stream, &found));
    int status = submit(found, &task);
    fh_release(found);
    return status;
}

aclError aclrtValueWrite(void *devAddr, uint64_t value, uint32_t flag, aclrtStream stream)
{
    FH_TRY(fh_enter(__func__));
    if (flag != 0)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "flag is %u; it must be 0", flag);
    return queue_value(stream, (struct fh_task){FH_TASK_VALUE_WRITE, .value = {devAddr, value}});
}

aclError aclrtValueWait(void *devAddr, uint64_t value, uint32_t flag, aclrtStream stream)
{
    FH_TRY(fh_enter(__func__));
    if (flag != ACL_STREAM_WAIT_VALUE_EQ)
        return FH_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                       "flag is %u; it must be ACL_STREAM_WAIT_VALUE_EQ" FH_OUR_GAP, flag);
    return queue_value(stream, (struct fh_task){FH_TASK_VALUE_WAIT, .value = {devAddr, value}});
}
