#include "meta/executor.h"

#include <limits.h>
#include <stdlib.h>

#include "base/error.h"
#include "check/check.h"
#include "check/python.h"
#include "check/steps.h"
#include "meta/descriptors.h"
#include "runtime/launch.h"

static void finish_executor(void *object)
{
    struct fh_executor *executor = object;
    if (executor->plan.arguments != executor->inline_arguments)
        free(executor->plan.arguments);
    if (executor->plan.steps != executor->inline_steps)
        free(executor->plan.steps);
    fh_end_arena(&executor->arena);
    if (executor->plan.constants)
        free(executor->plan.constants);
    if (executor->plan.stagings)
        free(executor->plan.stagings);
}

static struct fh_pool executors =
    FH_POOL(FH_KIND_EXECUTOR, "aclOpExecutor", struct fh_executor, finish_executor);

struct fh_executor *fh_begin_executor(const char *call)
{
    struct fh_executor *executor = fh_pool_create(&executors);
    if (executor) {
        executor->is_repeatable = executor->was_rebound = false;
        executor->most_arguments = FH_COUNT_OF(executor->inline_arguments);
        executor->most_steps = FH_COUNT_OF(executor->inline_steps);
        executor->plan = (struct fh_plan){call, .arguments = executor->inline_arguments,
                                          .steps = executor->inline_steps, .counted_argument = -1};
        fh_begin_arena(&executor->arena, executor->inline_arena, sizeof executor->inline_arena);
        if (fh_follows_python)
            executor->plan.origin = fh_find_python_stack();
    }
    return executor;
}

/* `items` are in `inline_storage` or on the heap, and stay where they are after a failure. */
static void *doubled(void *items, const void *inline_storage, int *most, size_t item_bytes,
                     const char *what)
{
    bool is_first = items == inline_storage;
    void *more = *most <= INT_MAX / 2
                     ? reallocarray(is_first ? NULL : items, 2 * (size_t)*most, item_bytes)
                     : NULL;
    if (!more) {
        fh_report(ACLNN_ERR_INNER_CREATE_EXECUTOR,
                  "there is no host memory for an executor with more than %d %s", *most, what);
        return NULL;
    }
    if (is_first)
        memcpy(more, items, (size_t)*most * item_bytes);
    *most *= 2;
    return more;
}

int fh_grow_arguments(struct fh_executor *executor)
{
    struct fh_argument *more = doubled(executor->plan.arguments, executor->inline_arguments,
                                       &executor->most_arguments, sizeof *more, "tensors");
    if (!more)
        return ACLNN_ERR_INNER_CREATE_EXECUTOR;
    executor->plan.arguments = more;
    return 0;
}

int fh_grow_steps(struct fh_executor *executor)
{
    struct fh_step *more = doubled(executor->plan.steps, executor->inline_steps,
                                   &executor->most_steps, sizeof *more, "steps");
    if (!more)
        return ACLNN_ERR_INNER_CREATE_EXECUTOR;
    executor->plan.steps = more;
    return 0;
}

int fh_publish_executor(struct fh_executor *executor, uint64_t *workspace_bytes,
                        aclOpExecutor **handle)
{
    FH_TRY(fh_measure_workspace(&executor->plan, &executor->needed_bytes));
    *workspace_bytes = executor->workspace_bytes = executor->needed_bytes;
    if (fh_is_checking && *workspace_bytes == 0)
        *workspace_bytes = FH_TOKEN_WORKSPACE;
    *handle = fh_publish(executor);
    return 0;
}

int fh_claim_executor(aclOpExecutor *handle, int code_for_null, struct fh_executor **executor)
{
    FH_TRY(fh_require_as(code_for_null, handle, "executor"));
    *executor = fh_pool_claim(&executors, handle);
    if (*executor)
        return 0;
    return fh_as_finding(
        FH_EXECUTOR_REUSED, handle,
        FH_FAIL(
            ACLNN_ERR_PARAM_INVALID,
            "executor (%p) is not live: it was launched or destroyed already, or never created. "
            "One that is not repeatable serves one launch",
            (void *)handle));
}

void fh_discard_executor(aclOpExecutor *handle)
{
    struct fh_executor *executor = fh_pool_claim(&executors, handle);
    if (executor)
        fh_end_claim(executor, true);
}

uint64_t fh_kinds_of_steps(aclOpExecutor *handle)
{
    _Static_assert(FH_STEP_KIND_COUNT <= 64, "each kind has a bit");
    struct fh_executor *executor = fh_pool_claim(&executors, handle);
    uint64_t kinds = 0;
    for (int i = 0; executor && i < executor->plan.step_count; i++)
        kinds |= UINT64_C(1) << executor->plan.steps[i].kind;
    if (executor)
        fh_end_claim(executor, false);
    return kinds;
}

static int check_workspace(const struct fh_executor *executor, const void *workspace,
                           uint64_t bytes)
{
    if (bytes < executor->workspace_bytes)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "workspaceSize is %" PRIu64 "; it must be at least the %" PRIu64
                       " that the first phase reported",
                       bytes, executor->workspace_bytes);
    return executor->workspace_bytes > 0 ? fh_aclnn_require(workspace, "workspace") : 0;
}

static int launch(struct fh_executor *executor, const char *call, void *workspace,
                  uint64_t workspace_bytes, aclrtStream stream, struct fh_launched *launched)
{
    if (fh_follows_python)
        fh_adopt_python_stack(executor->plan.origin);
    if (call != executor->plan.call)
        return fh_as_finding(
            FH_WRONG_EXECUTOR, fh_handle_of(executor),
            FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                    "executor is from %sGetWorkspaceSize; it must be from %sGetWorkspaceSize",
                    executor->plan.call, call));
    int status = check_workspace(executor, workspace, workspace_bytes);
    if (status != 0)
        return fh_as_finding(FH_WORKSPACE_TOO_SMALL, fh_handle_of(executor), status);
    if (executor->was_rebound)
        FH_TRY(fh_measure_workspace(&executor->plan, &executor->needed_bytes));
    executor->was_rebound = false;
    return fh_launch(&executor->plan,
                     executor->needed_bytes <= executor->workspace_bytes && workspace_bytes > 0
                         ? workspace
                         : NULL,
                     executor->needed_bytes, stream, launched);
}

int fh_launch_executor(const char *call, void *workspace, uint64_t workspace_bytes,
                       aclOpExecutor *handle, aclrtStream stream)
{
    struct fh_executor *executor;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_claim_executor(handle, ACLNN_ERR_PARAM_NULLPTR, &executor));
    struct fh_launched launched = {false, 0};
    int status = launch(executor, call, workspace, workspace_bytes, stream, &launched);
    const struct fh_plan *plan = &executor->plan;
    if (launched.is_queued && plan->counted_argument >= 0) {
        fh_set_size(plan->arguments[plan->counted_argument].handle, plan->counted_axis,
                    launched.count);
        if (plan->counted_alike > 0)
            fh_set_size(plan->arguments[plan->counted_alike].handle, 0, launched.count);
    }
    fh_end_claim(executor, launched.is_queued && !executor->is_repeatable);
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
