#include "runtime/host_task.h"

#include "base/error.h"
#include "base/pool.h"
#include "check/python.h"
#include "runtime/launch.h"
#include "runtime/submit.h"

static int submit(struct fh_host_task *host_task, struct fh_stream *stream)
{
    if (stream->context->device != host_task->device)
        return FH_FAIL(ACL_ERROR_RT_STREAM_CONTEXT,
                       "stream is on device %d; it must be on the communicator's, %d",
                       stream->context->device, host_task->device);
    for (int i = 0; i < host_task->buffer_count; i++) {
        const struct fh_buffer *buffer = &host_task->buffers[i];
        FH_TRY(fh_use_on_stream(
            (struct fh_extent){buffer->name, buffer->data, 0, (uint64_t)buffer->bytes}, stream,
            FH_OUT_OF_BOUNDS));
    }
    return fh_submit(stream, &(struct fh_task){FH_TASK_HOST, .host_task = host_task});
}

int fh_launch_host_task(struct fh_host_task *host_task, aclrtStream stream)
{
    struct fh_stream *found;
    if (fh_follows_python)
        fh_find_python_stack();
    FH_TRY(fh_acquire_running_stream(stream, &found));
    int status = submit(host_task, found);
    fh_release(found);
    return status;
}
