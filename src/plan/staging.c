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

int64_t fh_staging_bytes(const struct fh_plan *plan, int operand)
{
    const struct fh_view *output = fh_plan_output(plan);
    const struct fh_view *input = &plan->operands[operand].view;
    if (plan->kernel == FH_KERNEL_FILL || !input->storage || !output->storage ||
        fh_views_overlap(output, input) == FH_DISJOINT ||
        (plan->kernel != FH_KERNEL_PUT && fh_same_elements(output, input)))
        return 0;
    /* No machine has the memory for the cap, which only keeps sums of these from overflowing. */
    int64_t bytes = fh_min(without_broadcast(*input).count * input->width, INT64_MAX / 8);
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

    fh_plan_begin(copy, plan->call, FH_KERNEL_COPY);
    fh_plan_add(copy, "workspace", FH_WRITE, &to);
    fh_plan_add(copy, plan->operands[operand].name, FH_READ, &from);
    fh_plan_arrange(copy);
}
