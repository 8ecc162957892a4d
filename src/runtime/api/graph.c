/* The public calls on graphs. */
#include "runtime/graph.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/capture.h"
#include "runtime/submit.h"
#include "runtime/task_group.h"
#include "runtime/waits.h"

static int check_mode(aclmdlRICaptureMode mode)
{
    if ((unsigned)mode > ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "mode is %d; it must be an aclmdlRICaptureMode, 0 to %d", (int)mode,
                       ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
    return 0;
}

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode)
{
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(check_mode(mode));
    FH_TRY(fh_acquire_running_stream(stream, &found));
    int status = fh_begin_capture(found, mode);
    fh_release(found);
    return status;
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus *status,
                                aclmdlRI *modelRI)
{
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(status, "status"));
    FH_TRY(fh_acquire_stream(stream, &found));
    aclmdlRI graph = fh_captured_graph(found);
    fh_release(found);
    *status = graph ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    if (modelRI)
        *modelRI = graph;
    return 0;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode *mode)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(mode, "mode"));
    FH_TRY(check_mode(*mode));
    *mode = fh_exchange_thread_mode(*mode);
    return 0;
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *modelRI)
{
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(modelRI, "modelRI"));
    FH_TRY(fh_acquire_stream(stream, &found));
    int status = fh_end_capture(found, modelRI);
    fh_release(found);
    return status;
}

static int acquire_complete_graph(aclmdlRI handle, struct fh_graph **graph)
{
    FH_TRY(fh_acquire_graph(handle, graph));
    if ((*graph)->is_complete)
        return 0;
    fh_release(*graph);
    return FH_FAIL(FH_CAPTURE_ERROR,
                   "modelRI is still being captured; call aclmdlRICaptureEnd first");
}

static int replay(struct fh_graph *graph, struct fh_stream *stream)
{
    const char *call = fh_current_call();
    const struct fh_node *nodes = graph->nodes.items;
    FH_TRY(fh_check_not_captured(stream, "a replay"));
    if (graph->device != stream->context->device)
        return FH_FAIL(ACL_ERROR_RT_STREAM_CONTEXT,
                       "stream is on device %d; it must be on %d, where modelRI was captured",
                       stream->context->device, graph->device);
    FH_TRY(fh_use_graph_memory(graph, stream));
    /* Such a replay may wait for what its caller does next, so a full queue holds up only its
     * start. */
    if (graph->waits_for_values)
        stream->backend->queue_throttle(stream->queue);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        /* So that the trace and the checker name what was captured. */
        FH_TRY(fh_enter(nodes[i].call));
        FH_TRY(
            (graph->waits_for_values ? fh_submit_unthrottled : fh_submit)(stream, &nodes[i].task));
    }
    FH_TRY(fh_enter(call));
    bool blocks = stream->context->config->launches_block && !graph->waits_for_values;
    return blocks ? fh_synchronize_stream(stream, FH_NEVER) : 0;
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream)
{
    struct fh_graph *graph;
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(acquire_complete_graph(modelRI, &graph));
    int status = fh_acquire_running_stream(stream, &found);
    if (status == 0) {
        status = replay(graph, found);
        fh_release(found);
    }
    fh_release(graph);
    return status;
}

aclError aclmdlRIDestroy(aclmdlRI modelRI)
{
    struct fh_graph *graph;
    FH_TRY(fh_enter(__func__));
    FH_TRY(acquire_complete_graph(modelRI, &graph));
    fh_retire(graph);
    fh_release(graph);
    return 0;
}

static int on_stream(const char *call, aclrtStream stream, int (*action)(struct fh_stream *))
{
    struct fh_stream *found;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_acquire_stream(stream, &found));
    int status = action(found);
    fh_release(found);
    return status;
}

aclError aclmdlRICaptureTaskGrpBegin(aclrtStream stream)
{
    return on_stream(__func__, stream, fh_begin_task_group);
}

aclError aclmdlRICaptureTaskGrpEnd(aclrtStream stream, aclrtTaskGrp *handle)
{
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(handle, "handle"));
    FH_TRY(fh_acquire_stream(stream, &found));
    int status = fh_end_task_group(found, handle);
    fh_release(found);
    return status;
}

aclError aclmdlRICaptureTaskUpdateBegin(aclrtStream stream, aclrtTaskGrp handle)
{
    struct fh_task_group *group;
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_acquire_task_group(handle, &group));
    int status = fh_acquire_running_stream(stream, &found);
    if (status == 0) {
        status = fh_begin_update(found, group);
        fh_release(found);
    }
    fh_release(group);
    return status;
}

aclError aclmdlRICaptureTaskUpdateEnd(aclrtStream stream)
{
    return on_stream(__func__, stream, fh_end_update);
}
