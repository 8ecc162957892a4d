/* The table of the kinds of step, and how each finds its layouts. */
#include "plan/reads.h"

static FH_HOT_PATH void arrange_broadcast(struct fh_step *step)
{
    struct fh_view widened[FH_MAX_LAYOUT_OPERANDS];
    const struct fh_view *views[FH_MAX_LAYOUT_OPERANDS] = {fh_step_output(step)};
    for (int i = 1; i < step->operand_count; i++) {
        views[i] = &step->operands[i].view;
        if (!fh_same_shape(views[i], views[0])) {
            fh_broadcast_view(&widened[i], views[i], views[0]->rank, views[0]->dims);
            views[i] = &widened[i];
        }
    }
    fh_plan_layout(step->layouts, views, step->operand_count, FH_ORDER_MEMORY);
}

/* A layout of the axes in `axes`, in the shape of `model`, sorted by the strides of operand `lead`.
 */
static void arrange_part(const struct fh_step *step, struct fh_layout *layout,
                         const struct fh_view *model, unsigned axes, int lead, enum fh_order order)
{
    struct fh_view parts[FH_MAX_LAYOUT_OPERANDS];
    const struct fh_view *views[FH_MAX_LAYOUT_OPERANDS + 1] = {NULL};
    int64_t dims[FH_MAX_RANK];
    for (int axis = 0; axis < model->rank; axis++)
        dims[axis] = axes & 1U << axis ? model->dims[axis] : 1;
    for (int i = 0; i < step->operand_count; i++) {
        fh_broadcast_view(&parts[i], &step->operands[i].view, model->rank, dims);
        views[i == lead ? 0 : i == 0 ? lead : i] = &parts[i];
    }
    fh_remeasure(&parts[lead]);
    fh_plan_layout(layout, views, step->operand_count, order);
    for (int axis = 0; axis < layout->rank; axis++) {
        int64_t first = layout->stride_bytes[0][axis];
        layout->stride_bytes[0][axis] = layout->stride_bytes[lead][axis];
        layout->stride_bytes[lead][axis] = first;
    }
}

static void arrange_along_axes(struct fh_step *step)
{
    const struct fh_view *model = &step->operands[1].view;
    bool is_free = step->kind == FH_STEP_REDUCE && !fh_order_shows(&step->reduction);
    arrange_part(step, &step->layouts[FH_OUTER], model, ~step->axes, 1, FH_ORDER_MEMORY);
    arrange_part(step, &step->layouts[FH_ALONG], model, step->axes, 1,
                 is_free ? FH_ORDER_MEMORY : FH_ORDER_LOGICAL);
}

static void arrange_batch(struct fh_step *step)
{
    arrange_part(step, &step->layouts[FH_OUTER], fh_step_output(step), ~step->axes, 0,
                 FH_ORDER_MEMORY);
}

static void arrange_masked_select(struct fh_step *step)
{
    const struct fh_view *values = &step->operands[FH_SELECT_VALUES].view;
    const struct fh_view *views[] = {values, values, &step->operands[FH_SELECT_MASK].view};
    fh_plan_layout(step->layouts, views, FH_COUNT_OF(views), FH_ORDER_LOGICAL);
}

static FH_OFF_PATH void arrange_selection(struct fh_step *step)
{
    const struct fh_selection *selection = &step->selection;
    int indexed = fh_indexed_operand(step), count = FH_FIRST_INDEX + selection->index_count;
    FH_ASSERT(count <= step->operand_count);
    const struct fh_view *dense = &step->operands[!indexed].view;
    struct fh_view parts[FH_MAX_LAYOUT_OPERANDS];
    const struct fh_view *views[FH_MAX_LAYOUT_OPERANDS] = {dense, dense};
    for (int i = 0; i < count; i++) {
        const struct fh_view *own = &step->operands[i].view;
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
    fh_plan_layout(step->layouts, views, count,
                   step->kind == FH_STEP_GATHER ? FH_ORDER_MEMORY : FH_ORDER_LOGICAL);
}

/*
 * A view of four axes: the batch and the spatial axes of `model`, or its channels and the spatial
 * axes. Spatial strides are multiplied by `steps`, if there are any.
 */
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

static void arrange_implicit_gemm(struct fh_step *step)
{
    const struct fh_view *out = fh_step_output(step), *input = &step->operands[FH_CONV_INPUT].view,
                         *filters = &step->operands[FH_CONV_WEIGHT].view;
    struct fh_view own = four_axes(out, out, 0, NULL),
                   read = four_axes(input, out, 0, step->implicit_gemm.strides);
    fh_plan_layout(&step->layouts[FH_CONV_M], (const struct fh_view *[]){&own, &read}, 2,
                   FH_ORDER_MEMORY);
    own = four_axes(filters, filters, FH_CHANNEL_AXIS, NULL);
    read = four_axes(input, filters, FH_CHANNEL_AXIS, step->implicit_gemm.dilations);
    fh_plan_layout(&step->layouts[FH_CONV_K], (const struct fh_view *[]){&own, &read}, 2,
                   FH_ORDER_LOGICAL);
}

static void arrange_resampling(struct fh_step *step)
{
    struct fh_view parts[FH_MAX_LAYOUT_OPERANDS];
    const struct fh_view *views[FH_MAX_LAYOUT_OPERANDS];
    int count = step->resampling.takes_max ? step->operand_count : FH_TAP_BOUNDS;
    for (int i = 0; i < count; i++) {
        bool is_table = i == FH_TAP_BOUNDS || i == FH_TAP_SOURCES;
        parts[i] = step->operands[is_table ? 0 : i].view;
        parts[i].dims[step->resampling.axis] = 1;
        fh_remeasure(&parts[i]);
        views[i] = &parts[i];
    }
    fh_plan_layout(step->layouts, views, count, FH_ORDER_MEMORY);
}

static FH_HOT_PATH void arrange_addresses(struct fh_step *step)
{
    const struct fh_view *view = fh_step_output(step);
    fh_plan_layout(step->layouts, &view, 1, FH_ORDER_ADDRESSES);
}

static FH_HOT_PATH void arrange_pair(struct fh_step *step)
{
    const struct fh_view *views[] = {fh_step_output(step), fh_step_input(step)};
    fh_plan_layout(step->layouts, views, 2, FH_ORDER_MEMORY);
}

static FH_HOT_PATH void arrange_scatter(struct fh_step *step)
{
    if (!fh_is_flat_scatter(step)) {
        arrange_selection(step);
        return;
    }
    for (int i = 0; i <= FH_FIRST_INDEX; i++) {
        const struct fh_view *view = &step->operands[i].view;
        fh_plan_layout(&step->layouts[i], &view, 1, FH_ORDER_LOGICAL);
    }
}

const struct fh_step_info fh_step_kinds[] = {
#define KIND(constant, word, ...) [constant] = {.name = #word, __VA_ARGS__},
#include "plan/kinds.def"
};
