#include "plan/staging.h"

#include "base/integers.h"
#include "plan/overlap.h"

/* The view without its repetitions, which a copy need not hold. */
static struct fh_view without_broadcast(struct fh_view view)
{
    for (int axis = 0; axis < view.rank; axis++)
        if (view.strides[axis] == 0) {
            view.count /= view.dims[axis];
            view.dims[axis] = 1;
        }
    return view;
}

static bool is_overwritten(const struct fh_work *work, const struct fh_view *view)
{
    for (int i = 0; i < work->argument_count; i++) {
        const struct fh_operand *output = &work->arguments[i].operand;
        if ((output->access & FH_WRITE) && output->view.storage &&
            fh_views_overlap(&output->view, view) != FH_DISJOINT)
            return true;
    }
    return false;
}

int64_t fh_staging_bytes(const struct fh_work *work, const struct fh_plan *step, int operand)
{
    const struct fh_operand *reader = &step->operands[operand];
    const struct fh_view *input = &reader->view;
    if (step->kind == FH_STEP_FILL || reader->source < 0 || (reader->access & FH_WRITE) ||
        !input->storage || !is_overwritten(work, &work->arguments[reader->source].operand.view) ||
        ((reader->access & FH_MAY_BE_OUTPUT) && fh_same_elements(fh_plan_output(step), input)))
        return 0;
    /* No machine has the memory for the cap, which only keeps sums of these from overflowing. */
    int64_t bytes = fh_min(without_broadcast(*input).count * input->width, INT64_C(1) << 46);
    return fh_round_up(bytes, FH_WORKSPACE_ALIGNMENT);
}

void fh_stage_operand(struct fh_plan *plan, int operand, char *buffer, struct fh_plan *copy)
{
    struct fh_view *input = &plan->operands[operand].view;
    struct fh_view from = without_broadcast(*input);
    struct fh_view to = from;
    to.storage = input->storage = buffer;
    to.offset = input->offset = 0;
    to.span_bytes = input->span_bytes = to.count * to.width;
    int64_t stride = 1;
    for (int axis = to.rank - 1; axis >= 0; axis--) {
        to.strides[axis] = input->strides[axis] = to.dims[axis] > 1 ? stride : 0;
        stride *= to.dims[axis];
    }
    fh_plan_arrange(plan);

    fh_plan_begin(copy, plan->call, FH_STEP_COPY);
    fh_plan_add(copy, "workspace", FH_WRITE, &to);
    bool is_partly_used = plan->operands[operand].access & (FH_INDEXED | FH_PARTLY_USED);
    fh_plan_add(copy, plan->operands[operand].name, FH_READ | (is_partly_used ? FH_PARTLY_USED : 0),
                &from);
    fh_plan_arrange(copy);
}
