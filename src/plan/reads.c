#include "plan/reads.h"

#include "math/number.h"
#include "plan/attention.h"

static struct fh_range range_at(const char *start, int64_t bytes)
{
    return (struct fh_range){(int64_t)(uintptr_t)start, (int64_t)(uintptr_t)start + bytes};
}

/* Visits an operand's elements where the operand `selector` is `wanted`. */
static void visit_where(const struct fh_step *step, int operand, int selector, bool wanted,
                        fh_range_visitor visit, void *data)
{
    const struct fh_layout *layout = step->layouts;
    const struct fh_operand *mask = &step->operands[selector];
    const struct fh_view *view = &step->operands[operand].view;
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

void fh_visit_select_reads(const struct fh_step *step, int operand, fh_range_visitor visit,
                           void *data)
{
    const struct fh_formula_input *inputs = step->program.instructions->inputs;
    visit_where(step, operand, inputs[0].operand, inputs[1].operand == operand, visit, data);
}

void fh_visit_select_replaced(const struct fh_step *step, int operand, fh_range_visitor visit,
                              void *data)
{
    const struct fh_formula_input *inputs = step->program.instructions->inputs;
    visit_where(step, 0, inputs[0].operand, inputs[1].operand != operand, visit, data);
}

void fh_visit_masked_select_reads(const struct fh_step *step, int operand, fh_range_visitor visit,
                                  void *data)
{
    visit_where(step, operand, FH_SELECT_MASK, true, visit, data);
}

void fh_visit_grouped_reads(const struct fh_step *step, int operand, fh_range_visitor visit,
                            void *data)
{
    const struct fh_view *a = &step->operands[operand].view,
                         *offsets = &step->operands[FH_GROUP_OFFSETS].view;
    int64_t end =
        fh_load_number(ACL_INT64, fh_view_data(offsets) + (offsets->count - 1) * offsets->width)
            .integer;
    bool cuts_columns = step->grouped_matmul.splits_k && operand != FH_MATMUL_B;
    int64_t rows = cuts_columns ? a->dims[1] : end, columns = cuts_columns ? end : a->dims[2];
    for (int64_t i = 0; i < rows * columns; i++) {
        int64_t place = i / columns * a->strides[1] + i % columns * a->strides[2];
        if (visit(data, range_at(fh_view_data(a) + place * a->width, a->width)))
            return;
    }
}

/* What one query reads of an operand for one key of its band. The mask is read first, then the
 * bias, and then Q, K and V unless either has hidden the key. The range may be empty. */
static struct fh_range read_for_key(const struct fh_step *step, int operand,
                                    const struct fh_attention_rows *rows, struct fh_row_place query,
                                    int64_t key)
{
    const struct fh_view *view = &step->operands[operand].view;
    const char *mask = fh_row_at(&rows->mask, query), *bias = fh_row_at(&rows->bias, query);
    mask = mask ? mask + key * rows->mask.strides[FH_COLUMN_AXIS] : NULL;
    bias = bias ? bias + key * rows->bias.strides[FH_COLUMN_AXIS] : NULL;
    if (operand == step->attention.mask)
        return range_at(mask, view->width);
    if (mask && *mask)
        return range_at(NULL, 0);
    if (operand == step->attention.bias)
        return range_at(bias, view->width);
    if (bias && fh_load_number(rows->bias.dtype, bias).real == -INFINITY)
        return range_at(NULL, 0);
    const struct fh_head_rows *cache = operand == FH_KEY     ? &rows->key
                                       : operand == FH_VALUE ? &rows->value
                                                             : &rows->key_tail;
    return range_at(operand == FH_QUERY ? fh_row_at(&rows->query, query)
                                        : fh_row_at(cache, fh_place_of_key(rows, query, key)),
                    view->dims[FH_COLUMN_AXIS] * view->width);
}

void fh_visit_attention_reads(const struct fh_step *step, int operand, fh_range_visitor visit,
                              void *data)
{
    const struct fh_attention_rows rows = fh_attention_rows_of(step);
    const int64_t *dims = fh_step_output(step)->dims;

    for (int64_t i = 0; i < fh_step_count(step) / dims[FH_COLUMN_AXIS]; i++) {
        struct fh_row_place query = fh_place_of_row(dims, i);
        struct fh_range band =
            fh_band_of(fh_sequence_at(&step->attention, &rows, query.batch), query.row, query.row);
        for (int64_t key = band.begin; key < band.end; key++) {
            struct fh_range read = read_for_key(step, operand, &rows, query, key);
            if (read.begin < read.end && visit(data, read))
                return;
        }
    }
}
