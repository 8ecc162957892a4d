#include "runtime/stream.h"

#include <stdlib.h>

#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/callback.h"
#include "runtime/trace.h"

static void finish_stream(void *object)
{
    struct fh_stream *stream = object;
    if (stream->context->config->is_tracing)
        fh_end_track(stream);
    if (stream->checked)
        fh_check_stream_ended(stream->checked);
    if (stream->queue)
        stream->backend->queue_destroy(stream->queue);
    fh_unsubscribe(stream);
    pthread_mutex_destroy(&stream->faults.lock);
    fh_release(stream->context);
}

static struct fh_pool streams = FH_POOL(FH_KIND_STREAM, "stream", struct fh_stream, finish_stream);

static bool stops_on_fault(void *owner)
{
    return ((struct fh_stream *)owner)->failure_mode == FH_MODE_STOP;
}

static void on_fault(void *owner, const struct fh_fault *fault)
{
    struct fh_stream *stream = owner;
    fh_add_fault(&stream->faults, fault);
    if (stream->checked)
        fh_check_fault(stream->checked, fault);
    if (stops_on_fault(stream)) {
        fh_add_fault(&stream->context->halting, fault);
        stream->context->is_halted = true;
    }
}

static bool is_halted(void *owner)
{
    return ((struct fh_stream *)owner)->context->is_halted;
}

int fh_create_stream(struct fh_context *context, aclrtStream *handle)
{
    static atomic_uint serial;
    struct fh_stream *stream = fh_pool_create(&streams);
    if (!stream)
        return ACL_ERROR_RT_NO_STREAM_RESOURCE;
    fh_retain(context);
    *stream = (struct fh_stream){
        .context = context,
        .backend = context->config->backend,
        .user_bit = UINT64_C(1) << serial++ % 64,
        .faults.lock = PTHREAD_MUTEX_INITIALIZER,
    };
    struct fh_queue_owner owner = {stream, on_fault, is_halted, stops_on_fault};
    int status = stream->backend->queue_create(fh_ordinal_of(context), &owner, &stream->queue);
    if (status == 0 && fh_is_checking) {
        stream->checked = fh_check_new_stream(stream->backend, stream->queue, context->device,
                                              fh_ordinal_of(context));
        status = stream->checked ? 0 : fh_out_of_memory("the checker's record of a stream");
    }
    if (status == 0)
        *handle = fh_publish(stream);
    else
        fh_release(stream);
    return status;
}

int fh_acquire_stream(aclrtStream handle, struct fh_stream **stream)
{
    if (!handle) {
        struct fh_context *context;
        FH_TRY(fh_acquire_current_context(&context));
        handle = context->default_stream;
        fh_release(context);
    }
    *stream = fh_pool_acquire(&streams, handle);
    if (*stream)
        return 0;
    fh_report_handle(&streams, handle, "stream", ACL_ERROR_RT_INVALID_HANDLE);
    return ACL_ERROR_RT_INVALID_HANDLE;
}

int fh_acquire_running_stream(aclrtStream handle, struct fh_stream **stream)
{
    FH_TRY(fh_acquire_stream(handle, stream));
    if ((*stream)->checked)
        fh_expect_device();
    int status = (*stream)->context->is_refusing ? fh_check_running((*stream)->context) : 0;
    if (status != 0)
        fh_release(*stream);
    return status;
}

struct fh_stream *fh_next_stream(uint32_t *cursor)
{
    return fh_pool_next(&streams, cursor);
}

/* Waiting */

int fh_deadline_after(int32_t timeout, fh_deadline *deadline)
{
    if (timeout < -1)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "timeout is %d; it must be a number of milliseconds, or -1 for no limit",
                       timeout);
    *deadline = timeout == -1 ? FH_NEVER : fh_now() + timeout * FH_MILLISECOND;
    return 0;
}

/* A wait whose end the program learns of. */
static int wait_openly(struct fh_stream *stream, fh_deadline deadline)
{
    struct fh_mark *mark = stream->checked ? fh_check_mark(stream->checked) : NULL;
    int status = stream->backend->queue_wait(stream->queue, deadline);
    if (mark) {
        if (status == 0)
            fh_check_reached(mark);
        free(mark);
    }
    if (stream->context->config->is_tracing)
        fh_flush_track(stream);
    return status;
}

int fh_wait_for_stream(struct fh_stream *stream, fh_deadline deadline)
{
    FH_TRY(fh_check_outside_callback());
    int status = wait_openly(stream, deadline);
    if (status == FH_NOT_READY)
        return FH_FAIL(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
                       "the timeout passed while a stream still had work");
    return status;
}

int fh_report_stream_faults(struct fh_stream *stream, uint64_t launch)
{
    int status = fh_report_faults(&stream->faults, launch);
    if (status != 0 && stream->context->is_halted)
        stream->context->is_refusing = true;
    return status;
}

int fh_synchronize_stream(struct fh_stream *stream, fh_deadline deadline)
{
    uint64_t launches = stream->launches;
    FH_TRY(fh_wait_for_stream(stream, deadline));
    FH_TRY(fh_report_stream_faults(stream, launches));
    return fh_check_running(stream->context);
}

int fh_synchronize_device(int device, fh_deadline deadline)
{
    int first_failure = 0;
    struct fh_stream *stream;
    for (uint32_t cursor = 0; (stream = fh_next_stream(&cursor)); fh_release(stream))
        if (stream->context->device == device) {
            int status = fh_synchronize_stream(stream, deadline);
            first_failure = first_failure ? first_failure : status;
        }
    if (fh_is_checking)
        fh_check_device_reached(device);
    return first_failure;
}

int fh_reset_streams(struct fh_context *context)
{
    int status = 0;
    struct fh_stream *stream;
    for (uint32_t cursor = 0; (stream = fh_next_stream(&cursor)); fh_release(stream))
        if (stream->context == context && status == 0) {
            status = fh_wait_for_stream(stream, FH_NEVER);
            fh_drop_faults(&stream->faults);
        }
    if (fh_is_checking)
        fh_check_device_reached(context->device);
    if (status == 0) {
        context->is_halted = context->is_refusing = false;
        fh_drop_faults(&context->halting);
    }
    return status;
}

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
    int result = wait_openly(found, FH_AT_ONCE);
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
    int status = fh_create_stream(context, stream);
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

/* Ends the handle now. The queue keeps the stream alive until its work is done. */
static int close_stream(struct fh_stream *stream)
{
    if (!fh_retire(stream))
        return FH_FAIL(ACL_ERROR_RT_INVALID_HANDLE, "stream was destroyed by another thread");
    fh_unsubscribe(stream);
    if (stream->backend->queue_wait(stream->queue, FH_AT_ONCE) != FH_NOT_READY)
        return 0;
    fh_retain(stream);
    return stream->backend->submit_call(stream->queue, fh_release, stream, false);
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
    if (status == 0 && waits)
        status = fh_wait_for_stream(stream, FH_NEVER);
    if (status == 0)
        status = close_stream(stream);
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

void fh_close_default_stream(struct fh_context *context)
{
    struct fh_stream *stream = fh_pool_acquire(&streams, context->default_stream);
    if (stream) {
        close_stream(stream);
        fh_release(stream);
    }
}

void fh_close_streams(void)
{
    /* First all subscriptions, since a stream may wait for another that waits for a callback. */
    struct fh_stream *stream;
    for (uint32_t cursor = 0; (stream = fh_next_stream(&cursor)); fh_release(stream))
        fh_unsubscribe(stream);
    for (uint32_t cursor = 0; (stream = fh_next_stream(&cursor)); fh_release(stream)) {
        wait_openly(stream, FH_NEVER);
        fh_drop_faults(&stream->faults);
        fh_retire(stream);
    }
}
