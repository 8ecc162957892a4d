#include "plan/reads.h"

#include "plan/attention.h"
#include "plan/number.h"

static struct fh_range range_at(const char *start, int64_t bytes)
{
    return (struct fh_range){(int64_t)(uintptr_t)start, (int64_t)(uintptr_t)start + bytes};
}

/* Visits an operand's elements where the operand `selector` is `wanted`. */
static void visit_where(const struct fh_plan *plan, int operand, int selector, bool wanted,
                        fh_range_visitor visit, void *data)
{
    const struct fh_layout *layout = plan->layouts;
    const struct fh_operand *mask = &plan->operands[selector];
    const struct fh_view *view = &plan->operands[operand].view;
    for (int64_t i = 0, count = fh_layout_count(layout); i < count; i++) {
        int64_t place = fh_offset_at(layout, selector, i);
        bool is_true =
            mask->access ? fh_view_data(&mask->view)[place] != 0 : mask->view.offset + place >= 0;
        if (is_true == wanted &&
            visit(data,
                  range_at(fh_view_data(view) + fh_offset_at(layout, operand, i), view->width)))
            return;
    }
}

void fh_visit_select_reads(const struct fh_plan *plan, int operand, fh_range_visitor visit,
                           void *data)
{
    const struct fh_formula_input *inputs = plan->elementwise.inputs;
    visit_where(plan, operand, inputs[0].operand, inputs[1].operand == operand, visit, data);
}

void fh_visit_select_replaced(const struct fh_plan *plan, int operand, fh_range_visitor visit,
                              void *data)
{
    const struct fh_formula_input *inputs = plan->elementwise.inputs;
    visit_where(plan, 0, inputs[0].operand, inputs[1].operand != operand, visit, data);
}

void fh_visit_compact_reads(const struct fh_plan *plan, int operand, fh_range_visitor visit,
                            void *data)
{
    visit_where(plan, operand, FH_COMPACT_MASK, true, visit, data);
}

/* What one query reads of an operand for one key of its band. The mask is read first, then the
 * bias, and then the key and the value unless either has hidden them. It may be empty. */
static struct fh_range read_for_key(const struct fh_plan *plan, int operand,
                                    const struct fh_attention_rows *rows, struct fh_row_place query,
                                    int64_t key)
{
    const struct fh_view *view = &plan->operands[operand].view;
    const char *mask = fh_row_at(&rows->mask, query), *bias = fh_row_at(&rows->bias, query);
    mask = mask ? mask + key * rows->mask.strides[FH_DEPTH_AXIS] : NULL;
    bias = bias ? bias + key * rows->bias.strides[FH_DEPTH_AXIS] : NULL;
    if (operand == plan->attention.mask)
        return range_at(mask, view->width);
    if (mask && *mask)
        return range_at(NULL, 0);
    if (operand == plan->attention.bias)
        return range_at(bias, view->width);
    if (bias && fh_load_number(rows->bias.dtype, bias).real == -INFINITY)
        return range_at(NULL, 0);
    query.row = key;
    return range_at(fh_row_at(operand == FH_KEY ? &rows->key : &rows->value, query),
                    view->dims[FH_DEPTH_AXIS] * view->width);
}

void fh_visit_attention_reads(const struct fh_plan *plan, int operand, fh_range_visitor visit,
                              void *data)
{
    const struct fh_attention_rows rows = fh_attention_rows_of(plan);
    const int64_t *dims = fh_plan_output(plan)->dims;
    int64_t keys = plan->operands[FH_KEY].view.dims[FH_ROW_AXIS];
    for (int64_t i = 0; i < fh_plan_count(plan) / dims[FH_DEPTH_AXIS]; i++) {
        int64_t head = i / dims[FH_ROW_AXIS], group = head / dims[FH_HEAD_AXIS];
        struct fh_row_place query = {group / dims[FH_KEY_HEAD_AXIS], group % dims[FH_KEY_HEAD_AXIS],
                                     head % dims[FH_HEAD_AXIS], i % dims[FH_ROW_AXIS]};
        struct fh_range band = fh_band_of(&plan->attention, query.row, query.row, keys);
        for (int64_t key = band.begin; key < band.end; key++) {
            struct fh_range read = read_for_key(plan, operand, &rows, query, key);
            if (read.begin < read.end && visit(data, read))
                return;
        }
    }
}
