#include "plan/plan.h"

#include <inttypes.h>

void fh_plan_arrange(struct fh_plan *plan)
{
    const struct fh_view *views[] = {fh_plan_output(plan), fh_plan_input(plan)};
    switch (plan->kernel) {
    case FH_KERNEL_FILL:
    case FH_KERNEL_MEMSET:
        fh_plan_layout(plan->layouts, views, 1, FH_ORDER_ADDRESSES);
        break;
    case FH_KERNEL_UNARY:
    case FH_KERNEL_COPY:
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
