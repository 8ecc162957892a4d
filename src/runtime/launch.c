#include "runtime/launch.h"

#include "base/error.h"
#include "base/pool.h"
#include "plan/staging.h"
#include "runtime/allocations.h"

int fh_measure_workspace(struct fh_plan *plan, uint64_t *bytes)
{
    const struct fh_config *config;
    plan->scratch_bytes = 0;
    *bytes = 0;
    if (fh_plan_count(plan) == 0)
        return 0;
    if (fh_get_config(&config) != 0 ||
        (config->backend->scratch_bytes &&
         config->backend->scratch_bytes(plan, &plan->scratch_bytes) != 0))
        return ACLNN_ERR_RUNTIME_ERROR;
    *bytes = (uint64_t)plan->scratch_bytes;
    for (int i = 1; i < plan->operand_count; i++)
        *bytes += (uint64_t)fh_staging_bytes(plan, i);
    return 0;
}

static int use_memory(const void *base, uint64_t bytes, const char *name,
                      const struct fh_stream *stream)
{
    struct fh_place place;
    FH_TRY(fh_use_memory(base, bytes, name, stream, ACLNN_ERR_PARAM_INVALID, &place));
    if (stream->backend->reaches_any_memory || place.where == FH_IN_PINNED)
        return 0;
    if (place.where == FH_IN_PAGEABLE)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "%s is at %p, in no live allocation; on a GPU it must be from aclrtMalloc",
                       name, base);
    if (place.device != stream->context->device)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "%s is on device %d; it must be on the stream's, %d", name, place.device,
                       stream->context->device);
    return 0;
}

static int use_operands(const struct fh_plan *plan, const struct fh_stream *stream)
{
    for (int i = 0; i < plan->operand_count; i++) {
        const struct fh_operand *operand = &plan->operands[i];
        const struct fh_view *view = &operand->view;
        if (view->count == 0)
            continue;
        if (!view->storage)
            return FH_FAIL(ACLNN_ERR_PARAM_NULLPTR,
                           "%s has %" PRId64
                           " elements and a NULL address; only an empty tensor may",
                           operand->name, view->count);
        FH_TRY(use_memory(view->storage, (uint64_t)(view->offset * view->width + view->span_bytes),
                          operand->name, stream));
    }
    return 0;
}

static int submit_with_workspace(struct fh_stream *stream, const struct fh_plan *plan,
                                 char *workspace, uint64_t bytes)
{
    FH_TRY(use_memory(workspace, bytes, "workspace", stream));
    struct fh_plan staged = *plan;
    for (int i = 1; i < plan->operand_count; i++) {
        int64_t staging_bytes = fh_staging_bytes(plan, i);
        if (staging_bytes > 0) {
            struct fh_plan copy;
            fh_stage_operand(&staged, i, workspace, &copy);
            FH_TRY(fh_submit_plan(stream, &copy));
            workspace += staging_bytes;
        }
    }
    staged.scratch = workspace;
    return fh_submit_plan(stream, &staged);
}

static int submit(struct fh_stream *stream, const struct fh_plan *plan, void *workspace,
                  uint64_t needed)
{
    FH_TRY(use_operands(plan, stream));
    if (fh_plan_count(plan) == 0)
        return 0;

    if (needed == 0)
        return fh_submit_plan(stream, plan);
    if (workspace)
        return submit_with_workspace(stream, plan, workspace, needed);

    void *scratch;
    FH_TRY(fh_allocate(stream->context->config, stream->context->device, FH_MEMORY_DEVICE, needed,
                       0, &scratch));
    int status = submit_with_workspace(stream, plan, scratch, needed);
    fh_free(scratch, FH_MEMORY_DEVICE, "the scratch memory");
    return status;
}

/* The runtime's own code stays in the message and in aclrtGetLastError. */
static int as_aclnn_status(int status)
{
    bool passes = status == 0 || status == ACLNN_ERR_PARAM_NULLPTR ||
                  status == ACLNN_ERR_PARAM_INVALID || status == ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
    return passes ? status : ACLNN_ERR_RUNTIME_ERROR;
}

int fh_launch(const struct fh_plan *plan, void *workspace, uint64_t workspace_bytes,
              aclrtStream stream, bool *is_queued)
{
    struct fh_stream *found;
    *is_queued = false;
    FH_TRY(as_aclnn_status(fh_acquire_running_stream(stream, &found)));
    int status = submit(found, plan, workspace, workspace_bytes);
    *is_queued = status == 0;
    if (status == 0 && found->context->config->launches_block)
        status = fh_synchronize_stream(found, FH_NEVER);
    fh_release(found);
    return as_aclnn_status(status);
}
