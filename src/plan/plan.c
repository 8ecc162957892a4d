#include "plan/plan.h"

#include <inttypes.h>

static FH_OFF_PATH void arrange_broadcast(struct fh_plan *plan)
{
    struct fh_view widened[FH_MAX_INPUTS + 1];
    const struct fh_view *views[FH_MAX_INPUTS + 1] = {fh_plan_output(plan)};
    for (int i = 1; i < plan->operand_count; i++) {
        views[i] = &plan->operands[i].view;
        if (!fh_same_shape(views[i], views[0])) {
            fh_broadcast_view(&widened[i], views[i], views[0]->rank, views[0]->dims);
            views[i] = &widened[i];
        }
    }
    fh_plan_layout(plan->layouts, views, plan->operand_count, FH_ORDER_MEMORY);
}

void fh_plan_arrange(struct fh_plan *plan)
{
    const struct fh_view *views[] = {fh_plan_output(plan), fh_plan_input(plan)};
    switch (plan->kernel) {
    case FH_KERNEL_FILL:
    case FH_KERNEL_MEMSET:
        fh_plan_layout(plan->layouts, views, 1, FH_ORDER_ADDRESSES);
        break;
    case FH_KERNEL_FORMULA:
    case FH_KERNEL_COPY:
        arrange_broadcast(plan);
        break;
    case FH_KERNEL_FRAC:
    case FH_KERNEL_TRANSFER:
        fh_plan_layout(plan->layouts, views, 2, FH_ORDER_MEMORY);
        break;
    case FH_KERNEL_PUT:
        for (int i = 0; i < plan->operand_count; i++) {
            const struct fh_view *view = &plan->operands[i].view;
            fh_plan_layout(&plan->layouts[i], &view, 1, FH_ORDER_LOGICAL);
        }
        break;
    }
}

FH_OFF_PATH struct fh_text fh_fault_text(const struct fh_fault *fault)
{
    struct fh_text text = {""};
    fh_append(&text, "index[%" PRId64 "] is %" PRId64 ", outside [%" PRId64 ", %" PRId64 ")",
              fault->position, fault->index, -fault->bound, fault->bound);
    return text;
}
