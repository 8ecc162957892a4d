#include "runtime/stream.h"

#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "check/steps.h"

static void finish_stream(void *object)
{
    struct fh_stream *stream = object;
    if (stream->track)
        fh_end_track(stream->track);
    if (stream->checked)
        fh_check_stream_ended(stream->checked);
    if (stream->queue)
        stream->backend->queue_destroy(stream->queue);
    if (stream->group_queue)
        stream->backend->queue_destroy(stream->group_queue);
    fh_end_subscription(&stream->subscription);
    pthread_mutex_destroy(&stream->faults.lock);
    fh_release(stream->context);
}

static struct fh_pool streams = FH_POOL(FH_KIND_STREAM, "stream", struct fh_stream, finish_stream);

static bool stops_on_fault(void *owner)
{
    return ((struct fh_stream *)owner)->failure_mode == FH_MODE_STOP;
}

void fh_fail_stream(struct fh_stream *stream, const struct fh_fault *fault, enum fh_finding finding)
{
    fh_add_fault(&stream->faults, fault);
    if (stream->checked && finding != FH_NO_FINDING)
        fh_check_fault(stream->checked, fault, finding);
    if (stops_on_fault(stream)) {
        fh_add_fault(&stream->context->halting, fault);
        stream->context->is_halted = true;
    }
}

void fh_fault_stream(void *owner, const struct fh_fault *fault)
{
    fh_fail_stream(owner, fault,
                   fault->cause       ? FH_COLLECTIVE_FAILED
                   : fault->assertion ? FH_INVALID_DATA
                                      : FH_INDEX_OUT_OF_RANGE);
}

static bool is_halted(void *owner)
{
    return ((struct fh_stream *)owner)->context->is_halted;
}

static int create_queue(struct fh_stream *stream, struct fh_queue **queue)
{
    struct fh_queue_owner owner = {stream, fh_fault_stream, is_halted, stops_on_fault};
    return stream->backend->queue_create(fh_ordinal_of(stream->context), &owner, queue);
}

int fh_open_group_queue(struct fh_stream *stream)
{
    struct fh_queue *queue, *none = NULL;
    if (stream->group_queue)
        return 0;
    FH_TRY(create_queue(stream, &queue));
    if (!atomic_compare_exchange_strong(&stream->group_queue, &none, queue))
        stream->backend->queue_destroy(queue);
    return 0;
}

int fh_create_stream(struct fh_context *context, bool is_default, aclrtStream *handle)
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
    int status = create_queue(stream, &stream->queue);
    if (status == 0 && fh_is_checking) {
        stream->checked = fh_check_new_stream(stream->backend, stream->queue, context->device,
                                              fh_ordinal_of(context));
        status = stream->checked ? 0 : fh_out_of_memory("the checker's record of a stream");
    }
    if (status == 0)
        status = fh_begin_track(stream->backend, stream->queue, context->device, is_default,
                                &stream->track);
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
        fh_expect_context((*stream)->context);
    int status = (*stream)->context->is_refusing ? fh_check_running((*stream)->context) : 0;
    if (status != 0)
        fh_release(*stream);
    return status;
}

struct fh_stream *fh_next_stream(uint32_t *cursor)
{
    return fh_pool_next(&streams, cursor);
}

int fh_keep_if_closed(struct fh_stream *stream)
{
    if (!fh_is_retired(stream) ||
        stream->backend->queue_wait(stream->queue, FH_AT_ONCE) != FH_NOT_READY)
        return 0;
    fh_retain(stream);
    return stream->backend->submit_call(stream->queue, fh_release, stream, false);
}

int fh_close_stream(struct fh_stream *stream)
{
    if (!fh_retire(stream))
        return FH_FAIL(ACL_ERROR_RT_INVALID_HANDLE, "stream was destroyed by another thread");
    fh_end_subscription(&stream->subscription);
    return fh_keep_if_closed(stream);
}

void fh_close_default_stream(struct fh_context *context)
{
    struct fh_stream *stream = fh_pool_acquire(&streams, context->default_stream);
    if (stream) {
        fh_close_stream(stream);
        fh_release(stream);
    }
}
