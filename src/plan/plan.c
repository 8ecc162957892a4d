#include "plan/plan.h"

#include <inttypes.h>

#include "plan/reads.h"

static void arrange_broadcast(struct fh_plan *plan)
{
    struct fh_view widened[FH_MAX_OPERANDS];
    const struct fh_view *views[FH_MAX_OPERANDS] = {fh_plan_output(plan)};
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

static void arrange_along_axes(struct fh_plan *plan)
{
    const struct fh_view *model = &plan->operands[1].view;
    bool is_free = plan->kind == FH_STEP_REDUCE && !fh_order_shows(&plan->reduction);
    arrange_part(plan, &plan->layouts[FH_OUTER], model, ~plan->axes, 1, FH_ORDER_MEMORY);
    arrange_part(plan, &plan->layouts[FH_ALONG], model, plan->axes, 1,
                 is_free ? FH_ORDER_MEMORY : FH_ORDER_LOGICAL);
}

static void arrange_batch(struct fh_plan *plan)
{
    arrange_part(plan, &plan->layouts[FH_OUTER], fh_plan_output(plan), ~plan->axes, 0,
                 FH_ORDER_MEMORY);
}

static void arrange_compaction(struct fh_plan *plan)
{
    const struct fh_view *values = &plan->operands[FH_COMPACT_VALUES].view;
    const struct fh_view *views[] = {values, values, &plan->operands[FH_COMPACT_MASK].view};
    fh_plan_layout(plan->layouts, views, FH_COUNT_OF(views), FH_ORDER_LOGICAL);
}

static FH_OFF_PATH void arrange_selection(struct fh_plan *plan)
{
    const struct fh_selection *selection = &plan->selection;
    int indexed = fh_indexed_operand(plan), count = FH_FIRST_INDEX + selection->index_count;
    FH_ASSERT(count <= plan->operand_count);
    const struct fh_view *dense = &plan->operands[!indexed].view;
    struct fh_view parts[FH_MAX_OPERANDS];
    const struct fh_view *views[FH_MAX_OPERANDS] = {dense, dense};
    for (int i = 0; i < count; i++) {
        const struct fh_view *own = &plan->operands[i].view;
        if (own == dense)
            continue;
        parts[i] = *dense;
        parts[i].width = own->width;
        for (int axis = 0; axis < dense->rank; axis++) {
            int from =
                i == indexed ? selection->own_axes[axis] : axis - selection->index_end + own->rank;
            parts[i].strides[axis] =
                from >= 0 && from < own->rank && own->dims[from] > 1 ? own->strides[from] : 0;
        }
        views[i] = &parts[i];
    }
    fh_plan_layout(plan->layouts, views, count,
                   plan->kind == FH_STEP_GATHER ? FH_ORDER_MEMORY : FH_ORDER_LOGICAL);
}

/* A view of four axes in the shape of the first and the spatial ones of `model`, or of its channels
 * and those. Spatial strides are multiplied by `steps`, if there are any. */
static struct fh_view four_axes(const struct fh_view *view, const struct fh_view *model, int first,
                                const int64_t *steps)
{
    struct fh_view part = {.width = view->width, .rank = 1 + FH_SPATIAL_AXES};
    for (int i = 0; i < part.rank; i++) {
        int axis = i == 0 ? first : FH_CHANNEL_AXIS + i;
        part.dims[i] = model->dims[axis];
        if (part.dims[i] > 1)
            part.strides[i] = view->strides[axis] * (steps && i > 0 ? steps[i - 1] : 1);
    }
    fh_remeasure(&part);
    return part;
}

static void arrange_convolution(struct fh_plan *plan)
{
    const struct fh_view *out = fh_plan_output(plan), *input = &plan->operands[FH_CONVOLVED].view,
                         *filters = &plan->operands[FH_FILTERS].view;
    struct fh_view own = four_axes(out, out, 0, NULL),
                   read = four_axes(input, out, 0, plan->convolution.strides);
    fh_plan_layout(&plan->layouts[FH_PLACES], (const struct fh_view *[]){&own, &read}, 2,
                   FH_ORDER_MEMORY);
    own = four_axes(filters, filters, FH_CHANNEL_AXIS, NULL);
    read = four_axes(input, filters, FH_CHANNEL_AXIS, plan->convolution.dilations);
    fh_plan_layout(&plan->layouts[FH_TERMS], (const struct fh_view *[]){&own, &read}, 2,
                   FH_ORDER_LOGICAL);
}

static void arrange_resampling(struct fh_plan *plan)
{
    struct fh_view parts[FH_MAX_OPERANDS];
    const struct fh_view *views[FH_MAX_OPERANDS];
    int count = plan->resampling.takes_greatest ? plan->operand_count : FH_TAP_BOUNDS;
    for (int i = 0; i < count; i++) {
        bool is_table = i == FH_TAP_BOUNDS || i == FH_TAP_SOURCES;
        parts[i] = plan->operands[is_table ? 0 : i].view;
        parts[i].dims[plan->resampling.axis] = 1;
        fh_remeasure(&parts[i]);
        views[i] = &parts[i];
    }
    fh_plan_layout(plan->layouts, views, count, FH_ORDER_MEMORY);
}

static FH_HOT_PATH void arrange_addresses(struct fh_plan *plan)
{
    const struct fh_view *view = fh_plan_output(plan);
    fh_plan_layout(plan->layouts, &view, 1, FH_ORDER_ADDRESSES);
}

static FH_HOT_PATH void arrange_pair(struct fh_plan *plan)
{
    const struct fh_view *views[] = {fh_plan_output(plan), fh_plan_input(plan)};
    fh_plan_layout(plan->layouts, views, 2, FH_ORDER_MEMORY);
}

static FH_HOT_PATH void arrange_each(struct fh_plan *plan)
{
    FH_ASSERT(plan->operand_count <= (int)FH_COUNT_OF(plan->layouts));
    for (int i = 0; i < plan->operand_count; i++) {
        const struct fh_view *view = &plan->operands[i].view;
        fh_plan_layout(&plan->layouts[i], &view, 1, FH_ORDER_LOGICAL);
    }
}

const struct fh_step_facts fh_step_kinds[] = {
#define KIND(constant, name, ...) [constant] = {#name, __VA_ARGS__},
#include "plan/kinds.def"
};

void fh_plan_arrange(struct fh_plan *plan)
{
    if (fh_step_kinds[plan->kind].arrange)
        fh_step_kinds[plan->kind].arrange(plan);
}

void fh_plan_copy_of_bytes(struct fh_plan *plan, const char *call, char *to, const char *from,
                           int64_t bytes)
{
    struct fh_view target = fh_view_of_bytes(to, bytes),
                   source = fh_view_of_bytes((char *)from, bytes);
    fh_plan_begin(plan, call, FH_STEP_TRANSFER);
    fh_plan_add(plan, "dst", FH_WRITE, &target);
    fh_plan_add(plan, "src", FH_READ, &source);
    fh_plan_arrange(plan);
}

FH_OFF_PATH struct fh_text fh_fault_text(const struct fh_fault *fault)
{
    struct fh_text text = {""};
    const struct fh_index_rule *rule = &fault->rule;
    if (fault->cause)
        fh_append(&text, "%s", fault->cause);
    else if (rule->is_list)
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
