/* The public calls on callbacks. */
#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/capture.h"
#include "runtime/submit.h"
#include "runtime/waits.h"

static int change_subscription(const char *call, int (*change)(struct fh_subscription **, uint64_t),
                               uint64_t thread, aclrtStream handle)
{
    struct fh_stream *stream;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_acquire_stream(handle, &stream));
    int status = change(&stream->subscription, thread);
    fh_release(stream);
    return status;
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream)
{
    return change_subscription(__func__, fh_subscribe, threadId, stream);
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream)
{
    return change_subscription(__func__, fh_unsubscribe, threadId, stream);
}

static int submit_report(struct fh_stream *stream, aclrtCallback function, void *data,
                         bool holds_stream)
{
    struct fh_report *report, contents = {.function = function,
                                          .data = data,
                                          .holds_stream = holds_stream,
                                          .held = holds_stream ? stream->checked : NULL};
    FH_TRY(fh_check_not_captured(stream, "a callback"));
    FH_TRY(fh_new_report(&stream->subscription, contents, &report));
    struct fh_host_call call = {fh_post_report, report, holds_stream, &report->mark};
    int status = fh_submit(stream, &(struct fh_task){FH_TASK_CALL, .call = call});
    if (status != 0)
        fh_cancel_report(report);
    return status;
}

aclError aclrtLaunchCallback(aclrtCallback fn, void *userData, aclrtCallbackBlockType blockType,
                             aclrtStream stream)
{
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    if (!fn)
        return fh_require(NULL, "fn");
    if (blockType != ACL_CALLBACK_NO_BLOCK && blockType != ACL_CALLBACK_BLOCK)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "blockType is %d; it must be ACL_CALLBACK_NO_BLOCK or ACL_CALLBACK_BLOCK",
                       (int)blockType);
    FH_TRY(fh_acquire_running_stream(stream, &found));
    int status = submit_report(found, fn, userData, blockType == ACL_CALLBACK_BLOCK);
    fh_release(found);
    return status;
}

aclError aclrtProcessReport(int32_t timeout)
{
    fh_deadline deadline;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_check_outside_callback());
    FH_TRY(fh_deadline_after(timeout, &deadline));
    return fh_run_next_report(deadline);
}
