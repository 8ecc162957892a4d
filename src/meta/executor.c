#include "meta/executor.h"

#include "base/error.h"
#include "runtime/launch.h"

static struct fh_pool executors =
    FH_POOL(FH_KIND_EXECUTOR, "aclOpExecutor", struct fh_executor, NULL);

int fh_create_executor(const struct fh_plan *plan, const aclTensor *const *tensors,
                       bool is_in_place, uint64_t *workspace_bytes, aclOpExecutor **handle)
{
    struct fh_executor *executor = fh_pool_create(&executors);
    if (!executor)
        return ACLNN_ERR_INNER_CREATE_EXECUTOR;

    executor->is_repeatable = false;
    executor->is_in_place = is_in_place;
    memcpy(&executor->plan, plan, offsetof(struct fh_plan, operands));
    for (int i = 0; i < plan->operand_count; i++) {
        executor->plan.operands[i] = plan->operands[i];
        executor->tensors[i] = tensors[i];
    }
    fh_plan_arrange(&executor->plan);
    int status = fh_measure_workspace(&executor->plan, &executor->needed_bytes);
    if (status != 0) {
        fh_release(executor);
        return status;
    }
    *workspace_bytes = executor->workspace_bytes = executor->needed_bytes;
    *handle = fh_publish(executor);
    return 0;
}

int fh_claim_executor(aclOpExecutor *handle, int code_for_null, struct fh_executor **executor)
{
    FH_TRY(fh_require_as(code_for_null, handle, "executor"));
    *executor = fh_pool_claim(&executors, handle);
    if (*executor)
        return 0;
    return FH_FAIL(
        ACLNN_ERR_PARAM_INVALID,
        "executor (%p) is not live: it was launched or destroyed already, or never created. "
        "One that is not repeatable serves one launch",
        (void *)handle);
}

static int launch(struct fh_executor *executor, const char *call, void *workspace,
                  uint64_t workspace_bytes, aclrtStream stream, bool *is_queued)
{
    if (call != executor->plan.call)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "executor is from %sGetWorkspaceSize; it must be from %sGetWorkspaceSize",
                       executor->plan.call, call);
    if (workspace_bytes < executor->workspace_bytes)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "workspaceSize is %" PRIu64 "; it must be at least the %" PRIu64
                       " that the first phase reported",
                       workspace_bytes, executor->workspace_bytes);
    if (executor->workspace_bytes > 0)
        FH_TRY(fh_aclnn_require(workspace, "workspace"));

    return fh_launch(&executor->plan,
                     executor->needed_bytes <= executor->workspace_bytes ? workspace : NULL,
                     executor->needed_bytes, stream, is_queued);
}

int fh_launch_executor(const char *call, void *workspace, uint64_t workspace_bytes,
                       aclOpExecutor *handle, aclrtStream stream)
{
    struct fh_executor *executor;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_claim_executor(handle, ACLNN_ERR_PARAM_NULLPTR, &executor));
    bool is_queued = false;
    int status = launch(executor, call, workspace, workspace_bytes, stream, &is_queued);
    fh_end_claim(executor, is_queued && !executor->is_repeatable);
    return status;
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor)
{
    struct fh_executor *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_claim_executor(executor, ACLNN_ERR_INNER_NULLPTR, &found));
    found->is_repeatable = true;
    fh_end_claim(found, false);
    return 0;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor)
{
    struct fh_executor *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_claim_executor(executor, ACLNN_ERR_INNER_NULLPTR, &found));
    fh_end_claim(found, true);
    return 0;
}
