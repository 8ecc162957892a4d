#include "runtime/submit.h"

#include <stdlib.h>

#include "check/plans.h"
#include "runtime/capture.h"
#include "runtime/trace.h"

static int queue_steps(struct fh_stream *stream, const struct fh_steps *steps)
{
    if (steps->count == 0)
        return 0;
    bool can_fault = false;
    for (int i = 0; i < steps->count; i++) {
        /* A GPU cannot drop a transfer after a fault. */
        FH_ASSERT(!can_fault || !fh_step_kinds[steps->plans[i].kind].moves_bytes);
        can_fault |= fh_plan_is_indexed(&steps->plans[i]);
    }
    uint64_t launch = can_fault ? ++stream->launches : 0;
    if (stream->checked)
        return fh_check_submit(stream->checked, steps->plans, steps->count, launch);
    return stream->backend->submit_steps(stream->queue, steps->plans, steps->count, launch);
}

static FH_OFF_PATH int queue_traced_steps(struct fh_stream *stream, const struct fh_steps *steps)
{
    struct fh_slice *slice = fh_begin_slice(stream->track);
    int status = queue_steps(stream, steps);
    if (!slice)
        return status;
    for (int i = 0; i < steps->argument_count; i++)
        if (steps->arguments[i].handle)
            fh_describe_tensor(slice, &steps->arguments[i].operand);
    if (steps->bytes > 0)
        fh_describe_bytes(slice, steps->bytes);
    fh_end_slice(slice);
    return status;
}

static int queue_record(struct fh_stream *stream, struct fh_point *point)
{
    point->launches = stream->launches;
    point->mark = stream->checked ? fh_check_mark(stream->checked) : NULL;
    int status = stream->backend->submit_marker(stream->queue, &point->marker);
    if (status != 0)
        free(point->mark);
    return status;
}

static int queue_wait(struct fh_stream *stream, const struct fh_point *point)
{
    if (stream->checked)
        fh_check_follow(stream->checked, point->mark);
    return stream->backend->submit_wait(stream->queue, point->marker);
}

static int queue_call(struct fh_stream *stream, const struct fh_host_call *call)
{
    *call->mark = stream->checked ? fh_check_mark(stream->checked) : NULL;
    if (stream->checked && call->holds_stream)
        fh_check_hold(stream->checked);
    return stream->backend->submit_call(stream->queue, call->function, call->data,
                                        call->holds_stream);
}

int fh_submit(struct fh_stream *stream, const struct fh_task *task)
{
    if (stream->capture || (task->kind == FH_TASK_WAIT && task->wait->captured.graph))
        return fh_capture_task(stream, task);
    switch (task->kind) {
    case FH_TASK_RECORD:
        return queue_record(stream, task->record);
    case FH_TASK_WAIT:
        return queue_wait(stream, task->wait);
    case FH_TASK_CALL:
        return queue_call(stream, &task->call);
    case FH_TASK_STEPS:
        break;
    }
    return stream->track ? queue_traced_steps(stream, &task->steps)
                         : queue_steps(stream, &task->steps);
}
