#include "runtime/exchange.h"

#include "base/error.h"
#include "base/pool.h"
#include "check/python.h"
#include "runtime/launch.h"
#include "runtime/submit.h"

static int submit(struct fh_exchange *exchange, struct fh_stream *stream)
{
    if (stream->context->device != exchange->device)
        return FH_FAIL(ACL_ERROR_RT_STREAM_CONTEXT,
                       "stream is on device %d; it must be on the communicator's, %d",
                       stream->context->device, exchange->device);
    for (int i = 0; i < exchange->buffer_count; i++) {
        const struct fh_buffer *buffer = &exchange->buffers[i];
        FH_TRY(fh_use_on_stream(
            (struct fh_extent){buffer->name, buffer->data, 0, (uint64_t)buffer->bytes}, stream,
            FH_OUT_OF_BOUNDS));
    }
    return fh_submit(stream, &(struct fh_task){FH_TASK_EXCHANGE, .exchange = exchange});
}

int fh_launch_exchange(struct fh_exchange *exchange, aclrtStream stream)
{
    struct fh_stream *found;
    if (fh_is_checking)
        fh_find_python_stack();
    FH_TRY(fh_acquire_running_stream(stream, &found));
    int status = submit(exchange, found);
    fh_release(found);
    return status;
}
