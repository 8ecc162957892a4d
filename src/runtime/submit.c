#include "runtime/submit.h"

#include <stdlib.h>

#include "base/error.h"
#include "check/steps.h"
#include "runtime/capture.h"
#include "runtime/stream_values.h"
#include "runtime/task_group.h"
#include "runtime/trace.h"

static int queue_steps(struct fh_stream *stream, const struct fh_steps *steps)
{
    if (steps->count == 0)
        return 0;
    bool can_fault = false;
    for (int i = 0; i < steps->count; i++) {
        /* A GPU cannot drop a transfer after a fault. */
        FH_ASSERT(!can_fault || !fh_step_kinds[steps->steps[i].kind].moves_bytes);
        can_fault |= fh_step_can_fault(&steps->steps[i]);
    }
    uint64_t launch = can_fault ? ++stream->launches : 0;
    if (stream->checked)
        return fh_check_submit(stream->checked, steps->steps, steps->count, launch);
    return stream->backend->submit_steps(stream->queue, steps->steps, steps->count, launch);
}

struct queued_host_task {
    struct fh_host_task *host_task;
    struct fh_stream *stream;
    uint64_t turn, launch;
};

static void run_host_task(const struct queued_host_task *queued, const char *obstacle)
{
    struct fh_host_task *host_task = queued->host_task;
    const char *cause = host_task->run(host_task, queued->turn, obstacle);
    if (cause)
        fh_fault_stream(queued->stream,
                        &(struct fh_fault){host_task->call, queued->launch, .cause = cause});
    if (queued->stream->checked)
        fh_check_let_go(queued->stream->checked);
    fh_drop_host_task(host_task);
}

static void reach_host_task(void *data)
{
    struct queued_host_task *queued = data;
    struct fh_context *context = queued->stream->context;
    struct fh_text obstacle = {""};
    if (context->is_halted) {
        struct fh_fault fault = fh_first_fault(&context->halting);
        fh_append(&obstacle, "its device has stopped, since %s failed: %s", fault.call,
                  fh_fault_text(&fault).chars);
    }
    run_host_task(queued, obstacle.chars[0] ? obstacle.chars : NULL);
    free(queued);
}

static FH_OFF_PATH int queue_host_task(struct fh_stream *stream, struct fh_host_task *host_task)
{
    struct queued_host_task *queued = malloc(sizeof *queued);
    if (!queued)
        return fh_out_of_memory("queued work");
    host_task->references++;
    *queued = (struct queued_host_task){host_task, stream, host_task->take_turn(host_task),
                                        ++stream->launches};
    if (stream->checked)
        fh_check_host_task(stream->checked, host_task->buffers, host_task->buffer_count,
                           queued->launch);
    int status = stream->backend->submit_call(stream->queue, reach_host_task, queued, true);
    if (status != 0) {
        run_host_task(queued, "it could not be queued");
        free(queued);
    }
    return status;
}

static int queue_work(struct fh_stream *stream, const struct fh_task *task)
{
    if (task->kind == FH_TASK_STEPS)
        return queue_steps(stream, &task->steps);
    return task->kind == FH_TASK_HOST ? queue_host_task(stream, task->host_task)
                                      : fh_queue_task_group(stream, task->group);
}

static void describe(struct fh_slice *slice, const struct fh_task *task)
{
    int64_t bytes = task->kind == FH_TASK_STEPS ? task->steps.bytes : 0;
    fh_describe_origin(slice);
    for (int i = 0; task->kind == FH_TASK_STEPS && i < task->steps.argument_count; i++)
        if (task->steps.arguments[i].handle)
            fh_describe_tensor(slice, &task->steps.arguments[i]);
    for (int i = 0; task->kind == FH_TASK_HOST && i < task->host_task->buffer_count; i++)
        bytes += task->host_task->buffers[i].bytes;
    if (bytes > 0)
        fh_describe_bytes(slice, bytes);
}

static FH_OFF_PATH int queue_traced_work(struct fh_stream *stream, const struct fh_task *task)
{
    struct fh_slice *slice = fh_begin_slice(stream->track);
    int status = queue_work(stream, task);
    if (slice) {
        describe(slice, task);
        fh_end_slice(slice);
    }
    return status;
}

static int queue_record(struct fh_stream *stream, struct fh_point *point)
{
    point->launches = stream->launches;
    point->mark = stream->checked ? fh_check_mark(stream->checked) : NULL;
    int status = stream->backend->submit_event(stream->queue, &point->event);
    if (status != 0)
        free(point->mark);
    return status;
}

static int queue_wait(struct fh_stream *stream, const struct fh_point *point)
{
    if (stream->checked)
        fh_check_follow(stream->checked, point->mark);
    return stream->backend->submit_wait(stream->queue, point->event);
}

static int queue_call(struct fh_stream *stream, const struct fh_host_call *call)
{
    *call->mark = stream->checked ? fh_check_mark(stream->checked) : NULL;
    if (stream->checked && call->holds_stream)
        fh_check_hold(stream->checked);
    return stream->backend->submit_call(stream->queue, call->function, call->data,
                                        call->holds_stream);
}

static int queue_task(struct fh_stream *stream, const struct fh_task *task)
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
    case FH_TASK_VALUE_WRITE:
        return fh_queue_value_write(stream, task->value);
    case FH_TASK_VALUE_WAIT:
        return fh_queue_value_wait(stream, task->value);
    case FH_TASK_STEPS:
    case FH_TASK_HOST:
    case FH_TASK_GROUP:
        break;
    }
    return fh_times_slices() ? queue_traced_work(stream, task) : queue_work(stream, task);
}

int fh_submit_unthrottled(struct fh_stream *stream, const struct fh_task *task)
{
    int status = queue_task(stream, task);
    fh_keep_if_closed(stream); /* at worst, this leaks the stream */
    return status;
}

int fh_submit(struct fh_stream *stream, const struct fh_task *task)
{
    int status = fh_submit_unthrottled(stream, task);
    if (status == 0 && !stream->capture)
        stream->backend->queue_throttle(stream->queue);
    return status;
}
