#include "plan/plan.h"

#include <inttypes.h>

#include "plan/selection.h"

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

/* A layout of the axes in `axes`, in the shape of `model`, sorted by the strides of operand `lead`.
 */
static void arrange_part(const struct fh_plan *plan, struct fh_layout *layout,
                         const struct fh_view *model, unsigned axes, int lead, enum fh_order order)
{
    struct fh_view parts[FH_MAX_OPERANDS];
    const struct fh_view *views[FH_MAX_OPERANDS + 1] = {NULL};
    int64_t dims[FH_MAX_RANK];
    for (int axis = 0; axis < model->rank; axis++)
        dims[axis] = axes & 1U << axis ? model->dims[axis] : 1;
    for (int i = 0; i < plan->operand_count; i++) {
        fh_broadcast_view(&parts[i], &plan->operands[i].view, model->rank, dims);
        views[i == lead ? 0 : i == 0 ? lead : i] = &parts[i];
    }
    fh_remeasure(&parts[lead]);
    fh_plan_layout(layout, views, plan->operand_count, order);
    for (int axis = 0; axis < layout->rank; axis++) {
        int64_t first = layout->stride_bytes[0][axis];
        layout->stride_bytes[0][axis] = layout->stride_bytes[lead][axis];
        layout->stride_bytes[lead][axis] = first;
    }
}

static FH_OFF_PATH void arrange_along_axes(struct fh_plan *plan)
{
    int lead = plan->kind == FH_STEP_PRODUCT ? 0 : 1;
    const struct fh_view *model = &plan->operands[lead].view;
    bool is_free = plan->kind == FH_STEP_REDUCE && !fh_order_shows(&plan->reduction);
    arrange_part(plan, &plan->layouts[FH_OUTER], model, ~plan->axes, lead, FH_ORDER_MEMORY);
    if (plan->kind != FH_STEP_PRODUCT)
        arrange_part(plan, &plan->layouts[FH_ALONG], model, plan->axes, lead,
                     is_free ? FH_ORDER_MEMORY : FH_ORDER_LOGICAL);
}

static FH_OFF_PATH void arrange_compaction(struct fh_plan *plan)
{
    const struct fh_view *values = &plan->operands[FH_COMPACT_VALUES].view;
    const struct fh_view *views[] = {values, values, &plan->operands[FH_COMPACT_MASK].view};
    fh_plan_layout(plan->layouts, views, FH_COUNT_OF(views), FH_ORDER_LOGICAL);
}

void fh_plan_arrange(struct fh_plan *plan)
{
    const struct fh_view *views[] = {fh_plan_output(plan), fh_plan_input(plan)};
    switch (plan->kind) {
    case FH_STEP_FILL:
    case FH_STEP_MEMSET:
        fh_plan_layout(plan->layouts, views, 1, FH_ORDER_ADDRESSES);
        break;
    case FH_STEP_FORMULA:
    case FH_STEP_COPY:
        arrange_broadcast(plan);
        break;
    case FH_STEP_FRAC:
    case FH_STEP_TRANSFER:
        fh_plan_layout(plan->layouts, views, 2, FH_ORDER_MEMORY);
        break;
    case FH_STEP_GATHER:
    case FH_STEP_SCATTER:
        fh_arrange_selection(plan);
        break;
    case FH_STEP_LIST:
        break;
    case FH_STEP_COMPACT:
        arrange_compaction(plan);
        break;
    case FH_STEP_REDUCE:
    case FH_STEP_SCAN:
    case FH_STEP_NORMALISE:
    case FH_STEP_PRODUCT:
        arrange_along_axes(plan);
        break;
    case FH_STEP_PUT:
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
    const struct fh_index_rule *rule = &fault->rule;
    if (rule->is_list)
        fh_append(&text,
                  "%s selects %" PRId64
                  " elements, which does not broadcast with the values and the other indices",
                  rule->name, fault->index - rule->bound);
    else
        fh_append(&text, "%s[%" PRId64 "] is %" PRId64 ", outside [%" PRId64 ", %" PRId64 ")",
                  rule->name, fault->position, fault->index,
                  rule->allows_negative ? -rule->bound : 0, rule->bound);
    return text;
}
