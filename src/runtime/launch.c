#include "runtime/launch.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/integers.h"
#include "base/pool.h"
#include "check/finite.h"
#include "check/overflow.h"
#include "check/steps.h"
#include "plan/overlap.h"
#include "plan/staging.h"
#include "runtime/allocations.h"
#include "runtime/callback.h"
#include "runtime/capture.h"
#include "runtime/submit.h"
#include "runtime/waits.h"

/* The runtime's own code stays in the message and in aclrtGetLastError. */
static int as_aclnn_status(int status)
{
    bool passes = status == 0 || status == ACLNN_ERR_PARAM_NULLPTR ||
                  status == ACLNN_ERR_PARAM_INVALID || status == ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
    return passes ? status : ACLNN_ERR_RUNTIME_ERROR;
}

static int refuse_for_memory(void)
{
    return FH_FAIL(ACLNN_ERR_INNER_CREATE_EXECUTOR, "there is no host memory for the call's steps");
}

FH_HOT_PATH int fh_measure_workspace(struct fh_plan *plan, uint64_t *bytes)
{
    const struct fh_config *config;
    if (fh_get_config(&config) != 0)
        return ACLNN_ERR_RUNTIME_ERROR;
    int64_t scratch_bytes = 0;
    for (struct fh_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        step->follows_fault_check =
            step > plan->steps && (step[-1].follows_fault_check || fh_step_can_fault(step - 1));
        FH_TRY(as_aclnn_status(config->backend->prepare(step, &step->scratch_bytes)));
        scratch_bytes = fh_max(scratch_bytes, step->scratch_bytes);
    }
    if (!fh_find_stagings(plan))
        return refuse_for_memory();
    *bytes = (uint64_t)(plan->scratch_offset + scratch_bytes);
    return 0;
}

int fh_use_on_stream(struct fh_extent extent, const struct fh_stream *stream,
                     enum fh_finding if_too_small)
{
    const char *name = extent.name;
    const void *base = extent.base;
    struct fh_place place;
    FH_TRY(fh_as_finding(if_too_small, base,
                         fh_use_memory(&extent, stream, ACLNN_ERR_PARAM_INVALID, &place)));
    if (stream->checked)
        fh_check_place(name, base, stream->context->device);
    if (place.where == FH_IN_PAGEABLE && stream->capture)
        return FH_FAIL(
            ACLNN_ERR_PARAM_INVALID,
            "%s is at %p, in no live allocation; in a capture it must be from aclrtMalloc", name,
            base);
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

static int use_arguments(const struct fh_plan *plan, const struct fh_stream *stream)
{
    for (int i = 0; i < plan->argument_count; i++) {
        const struct fh_argument *operand = &plan->arguments[i];
        const struct fh_view *view = operand->view;
        if (view->count == 0)
            continue;
        if (!view->storage)
            return FH_FAIL(ACLNN_ERR_PARAM_NULLPTR,
                           "%s has %" PRId64
                           " elements and a NULL address; only an empty tensor may",
                           operand->name, view->count);
        uint64_t begin = (uint64_t)(view->offset * view->width);
        struct fh_extent extent = {operand->name, view->storage, begin,
                                   begin + (uint64_t)view->span_bytes};
        FH_TRY(fh_use_on_stream(extent, stream, FH_OUT_OF_BOUNDS));
    }
    return 0;
}

struct memory {
    char *workspace, *constants;
};

static int submit_steps(struct fh_stream *stream, const struct fh_plan *plan,
                        const struct fh_step *steps, int count)
{
    struct fh_steps launch = {steps, count, plan->argument_count, plan->arguments, 0};
    return fh_submit(stream, &(struct fh_task){FH_TASK_STEPS, .steps = launch});
}

static int submit_placed(struct fh_stream *stream, const struct fh_plan *plan, struct memory memory)
{
    alignas(struct fh_step) char inline_storage[8 * FH_KIB];
    size_t bytes = fh_placed_bytes(plan);
    void *steps = bytes <= sizeof inline_storage ? inline_storage : malloc(bytes);
    if (!steps)
        return refuse_for_memory();
    fh_place_plan(plan, memory.workspace, memory.constants, steps);
    int status = submit_steps(stream, plan, steps, plan->step_count + plan->staging_count);
    if (steps != inline_storage)
        free(steps);
    return status;
}

/* Allocates memory for one launch. It is freed at once, which takes effect after the launch. */
static int provide(struct fh_stream *stream, enum fh_memory_kind kind, uint64_t bytes,
                   char **memory)
{
    struct fh_place place;
    const struct fh_context *context = stream->context;
    FH_TRY(fh_allocate(context->config, context->device, kind, bytes, 0, (void **)memory));
    return fh_use_memory(&(struct fh_extent){"", *memory, 0, bytes}, stream, ACLNN_ERR_INNER,
                         &place);
}

static FH_OFF_PATH void report_shared_workspace(const struct fh_argument *tensor,
                                                const struct fh_view *workspace)
{
    struct fh_text text = {""};
    fh_append(&text,
              "%s: workspace (%" PRId64 " bytes at %p) overlaps %s (%" PRId64 " bytes at %p).",
              fh_current_call(), workspace->count, (void *)workspace->storage, tensor->name,
              tensor->view->span_bytes, (void *)fh_view_data(tensor->view));
    fh_check_mistake(FH_WORKSPACE_OVERLAP, workspace->storage, text.chars);
}

/* Such a program may be right on a card, where the operator can need no workspace at all. */
static bool overlaps_a_tensor(const struct fh_plan *plan, char *workspace, uint64_t bytes)
{
    struct fh_view view = fh_view_of_bytes(workspace, (int64_t)bytes);
    for (int i = 0; i < plan->argument_count; i++) {
        const struct fh_argument *tensor = &plan->arguments[i];
        if (tensor->view->count == 0 || fh_views_overlap(tensor->view, &view) == FH_DISJOINT)
            continue;
        if (fh_is_checking)
            report_shared_workspace(tensor, &view);
        return true;
    }
    return false;
}

static FH_OFF_PATH int submit_with_memory(struct fh_stream *stream, const struct fh_plan *plan,
                                          char *workspace, uint64_t needed, int64_t *count)
{
    struct memory memory = {workspace, NULL};
    int status = 0;
    if (plan->counted_argument >= 0) {
        FH_TRY(fh_check_outside_callback());
        FH_TRY(fh_check_not_captured(stream, "an output whose shape the data decides"));
    }
    if (needed > 0 && workspace)
        FH_TRY(fh_use_on_stream((struct fh_extent){"workspace", workspace, 0, needed}, stream,
                                FH_WORKSPACE_TOO_SMALL));
    if (needed > 0 && (!workspace || overlaps_a_tensor(plan, workspace, needed)))
        status = provide(stream, FH_MEMORY_DEVICE, needed, &memory.workspace);
    if (status == 0 && plan->constants)
        status =
            provide(stream, FH_MEMORY_PINNED, (uint64_t)plan->constant_bytes, &memory.constants);
    if (status == 0 && plan->constants)
        memcpy(memory.constants, plan->constants, (size_t)plan->constant_bytes);

    if (status == 0)
        status = submit_placed(stream, plan, memory);
    /* This wait is not the program's, so it covers nothing for the checker. */
    if (status == 0 && plan->counted_argument >= 0)
        status = stream->backend->queue_wait(stream->queue, FH_NEVER);
    if (status == 0 && plan->counted_argument >= 0 && memory.constants)
        memcpy(count, memory.constants + plan->count_offset, sizeof *count);
    if (memory.workspace != workspace)
        fh_free_after_launch(stream, memory.workspace, FH_MEMORY_DEVICE);
    if (memory.constants)
        fh_free_after_launch(stream, memory.constants, FH_MEMORY_PINNED);
    return status;
}

static int submit(struct fh_stream *stream, const struct fh_plan *plan, void *workspace,
                  uint64_t needed, int64_t *count)
{
    if (needed > 0 || plan->constants)
        return submit_with_memory(stream, plan, workspace, needed, count);
    return submit_steps(stream, plan, plan->steps, plan->step_count);
}

static FH_OFF_PATH int submit_checked(struct fh_stream *stream, const struct fh_plan *plan,
                                      void *workspace, uint64_t needed, int64_t *count)
{
    bool is_watched = fh_seeks_non_finite && fh_has_finite_inputs(stream->checked, plan);
    FH_TRY(submit(stream, plan, workspace, needed, count));
    if (needed == 0 && workspace)
        fh_check_token_workspace(stream->checked, workspace);
    if (is_watched)
        fh_check_outputs_finite(stream->checked, plan);
    if (plan->narrowing)
        fh_check_overflow(stream->checked, plan);
    return 0;
}

FH_HOT_PATH int fh_launch(const struct fh_plan *plan, void *workspace, uint64_t workspace_bytes,
                          aclrtStream stream, struct fh_launched *launched)
{
    struct fh_stream *found;
    launched->is_queued = false;
    FH_TRY(as_aclnn_status(fh_acquire_running_stream(stream, &found)));
    int status = use_arguments(plan, found);
    if (status == 0)
        status = found->checked && !found->capture
                     ? submit_checked(found, plan, workspace, workspace_bytes, &launched->count)
                     : submit(found, plan, workspace, workspace_bytes, &launched->count);
    launched->is_queued = status == 0;
    if (status == 0 && found->context->config->launches_block && !found->capture)
        status = fh_synchronize_stream(found, FH_NEVER);
    fh_release(found);
    return as_aclnn_status(status);
}
