#include "plan/selection.h"

#include "plan/overlap.h"

static void add_index(struct fh_selector *selector, const struct fh_step *step, int operand,
                      int axis, bool allows_negative)
{
    const struct fh_view *indexed = &step->operands[fh_indexed_operand(step)].view;
    FH_ASSERT(selector->count < (int)FH_COUNT_OF(selector->indices));
    struct fh_selector_index *index = &selector->indices[selector->count++];
    index->operand = operand;
    index->rule = (struct fh_index_rule){
        step->operands[operand].name, axis < 0 ? indexed->count : indexed->dims[axis],
        allows_negative, step->selection.lists >> (operand - FH_FIRST_INDEX) & 1};
    if (axis >= 0) {
        index->stride_bytes = indexed->dims[axis] > 1 ? indexed->strides[axis] * indexed->width : 0;
        return;
    }
    struct fh_layout layout;
    fh_plan_layout(&layout, &indexed, 1, FH_ORDER_LOGICAL);
    fh_prepare_indexing(&selector->flat, &layout, 0);
    selector->is_flat = layout.rank > 1;
    index->stride_bytes = layout.stride_bytes[0][0];
}

void fh_prepare_selector(struct fh_selector *selector, const struct fh_step *step)
{
    selector->count = 0;
    selector->is_flat = false;
    for (int i = 0; i < step->selection.index_count; i++)
        add_index(selector, step, FH_FIRST_INDEX + i, step->selection.indexed_axes[i],
                  step->selection.allows_negative);
}

struct fh_step *fh_plan_initial_copy(const struct fh_step *scatter, struct fh_step_storage *storage)
{
    if (scatter->kind != FH_STEP_SCATTER ||
        scatter->operand_count == FH_FIRST_INDEX + scatter->selection.index_count ||
        fh_same_elements(fh_step_output(scatter), fh_step_input(scatter)))
        return NULL;
    return fh_copy_step(storage, scatter->call, fh_step_output(scatter), fh_step_input(scatter));
}

bool fh_visit_selected(const struct fh_step *step,
                       bool (*visit)(void *data, int64_t offset, int64_t bytes), void *data)
{
    struct fh_selector selector;
    fh_prepare_selector(&selector, step);
    bool is_flat = fh_is_flat_scatter(step);
    int indexed = fh_indexed_operand(step), width = step->operands[indexed].view.width;
    const struct fh_layout *layout = &step->layouts[is_flat ? FH_FIRST_INDEX : 0];
    int64_t run = !is_flat && fh_selects_rows(step) && layout->stride_bytes[indexed][0] == width
                      ? layout->dims[0]
                      : 1;

    for (int64_t position = 0, count = fh_layout_count(layout); position < count; position += run) {
        int64_t offset = is_flat ? 0 : fh_offset_at(layout, indexed, position);
        for (int i = 0; i < selector.count; i++) {
            int operand = selector.indices[i].operand;
            const struct fh_view *view = &step->operands[operand].view;
            int64_t index = fh_load_index(fh_view_data(view) +
                                              fh_offset_at(layout, is_flat ? 0 : operand, position),
                                          view->width, 0);
            if (!fh_obeys(&selector.indices[i].rule, index))
                return false;
            offset += fh_selected_offset(&selector, i, index);
        }
        if (offset >= 0 && !visit(data, offset, run * width))
            return false;
    }
    return true;
}
