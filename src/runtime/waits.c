#include "runtime/waits.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/pool.h"
#include "runtime/capture.h"
#include "runtime/stream_values.h"

int fh_deadline_after(int32_t timeout, fh_deadline *deadline)
{
    if (timeout < -1)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "timeout is %d; it must be a number of milliseconds, or -1 for no limit",
                       timeout);
    *deadline = timeout == -1 ? FH_NEVER : fh_now() + timeout * FH_MILLISECOND;
    return 0;
}

int fh_wait_openly(struct fh_stream *stream, fh_deadline deadline)
{
    struct fh_mark *mark = stream->checked ? fh_check_mark(stream->checked) : NULL;
    if (stream->checked)
        fh_waiting_threads += deadline == FH_NEVER;
    int status = stream->backend->queue_wait(stream->queue, deadline);
    if (stream->checked) {
        fh_waiting_threads -= deadline == FH_NEVER;
        if (status == 0)
            fh_check_reached(mark);
        free(mark);
    }
    if (fh_times_slices())
        fh_flush_track(stream->track);
    return status;
}

int fh_wait_for_stream(struct fh_stream *stream, fh_deadline deadline)
{
    FH_TRY(fh_check_outside_callback());
    FH_TRY(fh_check_not_captured(stream, "waiting for it"));
    int status = fh_wait_openly(stream, deadline);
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
    if (fh_is_checking)
        fh_check_device_wait_begins();
    for (uint32_t cursor = 0; (stream = fh_next_stream(&cursor)); fh_release(stream))
        if (stream->context->device == device) {
            int status = fh_synchronize_stream(stream, deadline);
            first_failure = first_failure ? first_failure : status;
        }
    if (fh_is_checking) {
        fh_check_device_wait_ends();
        fh_check_device_reached(device);
    }
    return first_failure;
}

int fh_reset_streams(struct fh_context *context)
{
    int status = 0;
    struct fh_stream *stream;
    fh_abandon_captures(context);
    fh_resets++;
    for (uint32_t cursor = 0; (stream = fh_next_stream(&cursor)); fh_release(stream))
        if (stream->context == context && status == 0) {
            status = fh_wait_for_stream(stream, FH_NEVER);
            fh_drop_faults(&stream->faults);
        }
    fh_resets--;
    if (fh_is_checking)
        fh_check_device_reached(context->device);
    if (status == 0) {
        context->is_halted = context->is_refusing = false;
        fh_drop_faults(&context->halting);
    }
    return status;
}

void fh_close_streams(void)
{
    fh_abandon_captures(NULL);
    fh_resets++;
    /* First all subscriptions, since a stream may wait for another that waits for a callback. */
    struct fh_stream *stream;
    for (uint32_t cursor = 0; (stream = fh_next_stream(&cursor)); fh_release(stream))
        fh_end_subscription(&stream->subscription);
    for (uint32_t cursor = 0; (stream = fh_next_stream(&cursor)); fh_release(stream)) {
        fh_wait_openly(stream, FH_NEVER);
        fh_drop_faults(&stream->faults);
        fh_retire(stream);
        fh_keep_if_closed(stream);
    }
    fh_resets--;
}
