#include "cpu/matmul/inputs.h"

#include "backend/quantised_weights.h"
#include "cpu/machine/machine.h"

enum { WIDEST_PANEL = 64 };

bool fh_has_plain_rows(const struct fh_step *step, struct fh_matrix matrix)
{
    return fh_dtype_in(step->operands[matrix.operand].view.dtype, FH_FLT) &&
           (matrix.column_stride == 1 || matrix.columns == 1);
}

bool fh_has_plain_weights(const struct fh_step *step, struct fh_matrix matrix)
{
    const struct fh_quantisation *own = &step->matmul.quantisation;
    return fh_is_quantised(step, matrix.operand) && matrix.column_stride == 1 && !own->offsets &&
           own->pairing != FH_PAIRED_COLUMNS && matrix.columns % FH_PIECE == 0 &&
           own->group % FH_PIECE == 0;
}

static void widen_each_weight(const struct fh_matmul_input *input, float *to, int64_t pitch,
                              struct fh_range lines, int64_t start, int64_t k_size)
{
    struct fh_weights weights = fh_weights_of(input->step);
    for (int64_t k = 0; k < k_size; k++)
        for (int64_t line = lines.begin; line < lines.end; line++)
            to[(line - lines.begin) * pitch + k] =
                fh_weight_at(&weights, start + k, input->first_line + line);
}

bool fh_has_weight_rows(const struct fh_step *step, struct fh_matrix matrix)
{
    if (!fh_is_quantised(step, matrix.operand))
        return false;
    struct fh_weights own = fh_weights_of(step);
    return own.bytes.strides[1] == 1 && own.pairing != FH_PAIRED_ROWS;
}

struct fh_lines fh_widen_weight_rows(const struct fh_matmul_input *input, float *buffer,
                                     struct fh_range lines, int64_t start, int k_size)
{
    struct fh_weights own = fh_weights_of(input->step);
    int64_t first = input->first_line + lines.begin, count = lines.end - lines.begin;
    bool is_paired = own.pairing == FH_PAIRED_COLUMNS;
    float scales[WIDEST_PANEL], offsets[WIDEST_PANEL];
    FH_ASSERT(count <= WIDEST_PANEL && count % 16 == 0 && first % 2 == 0);
    for (int64_t k = start, end; k < start + k_size; k = end) {
        int64_t group = k / own.group;
        end = k + fh_min(own.group - k % own.group, start + k_size - k);
        for (int64_t i = 0; i < count; i++) {
            scales[i] = fh_part_at(&own.scales, group, first + i);
            offsets[i] = own.offsets.data ? fh_part_at(&own.offsets, group, first + i) : 0;
        }
        struct fh_lines part = {fh_place_in(&own.bytes, k, first >> is_paired),
                                is_paired ? ACL_INT4 : ACL_INT8, count,
                                .k_stride = own.bytes.strides[0]};
        fh_machine.kernels->matmul->widen_weight_rows(buffer + (k - start) * count, &part,
                                                      (int)(end - k), scales, offsets);
    }
    return (struct fh_lines){(char *)buffer, ACL_FLOAT, count, sizeof *buffer,
                             .k_stride = count * (int64_t)sizeof *buffer};
}

void fh_widen_lines(const struct fh_matmul_input *input, float *to, int64_t pitch,
                    struct fh_range lines, int64_t start, int64_t k_size)
{
    if (fh_is_quantised(input->step, input->matrix.operand)) {
        widen_each_weight(input, to, pitch, lines, start, k_size);
        return;
    }
    struct fh_matrix part = input->matrix;
    part.rows = lines.end - lines.begin;
    part.columns = k_size;
    fh_read_rows((struct fh_dense_rows){(char *)to, ACL_FLOAT, pitch * (int64_t)sizeof *to},
                 input->step, part, fh_lines_of(input, lines, start).data);
}

static void pack_in_place(const struct fh_matmul_input *input, float *panels, int width,
                          struct fh_range lines, int64_t start, struct fh_k_block k_block,
                          float *buffer)
{
    (void)buffer;
    struct fh_lines part = fh_lines_of(input, lines, start);
    fh_machine.kernels->matmul->pack(panels, width, &part, k_block);
}

static void pack_through_buffer(const struct fh_matmul_input *input, float *panels, int width,
                                struct fh_range lines, int64_t start, struct fh_k_block k_block,
                                float *buffer)
{
    for (int64_t first = lines.begin; first < lines.end;
         first += width, panels += fh_panel_floats(k_block, width)) {
        struct fh_lines wide = {(char *)buffer, ACL_FLOAT, fh_min(width, lines.end - first),
                                k_block.k_size * (int64_t)sizeof *buffer,
                                .k_stride = sizeof *buffer};
        struct fh_range some = {first, first + wide.count};
        if (input->lines.scales.data) {
            struct fh_lines part = fh_lines_of(input, some, start);
            fh_machine.kernels->matmul->widen_weights(buffer, &part, k_block.k_size);
        } else if (input->has_weight_rows && wide.count % 16 == 0) {
            wide = fh_widen_weight_rows(input, buffer, some, start, k_block.k_size);
        } else {
            fh_widen_lines(input, buffer, k_block.k_size, some, start, k_block.k_size);
        }
        fh_machine.kernels->matmul->pack(panels, width, &wide, k_block);
    }
}

static struct fh_matmul_input weights_of(const struct fh_step *step, struct fh_matrix matrix,
                                         int64_t first)
{
    struct fh_weights own = fh_weights_of(step);
    struct fh_matmul_input input = {pack_through_buffer, step, matrix, .first_line = first};
    input.has_weight_rows = fh_has_weight_rows(step, matrix);
    input.is_read_in_runs = fh_has_plain_weights(step, matrix);
    if (input.is_read_in_runs)
        input.lines =
            (struct fh_lines){fh_place_in(&own.bytes, 0, first),
                              own.pairing == FH_WHOLE_BYTES ? ACL_INT8 : ACL_INT4,
                              matrix.rows - first,
                              own.bytes.strides[1],
                              1,
                              {fh_place_in(&own.scales, 0, first), own.scales.dtype,
                               own.scales.strides[1], own.scales.strides[0], own.group, 0}};
    return input;
}

static struct fh_matmul_input input_of(const struct fh_matmul_block *block, struct fh_matrix matrix,
                                       int64_t first)
{
    if (fh_is_quantised(block->step, matrix.operand))
        return weights_of(block->step, matrix, first);
    const struct fh_view *view = fh_view_of(block, &matrix);
    bool is_along = fh_has_plain_rows(block->step, matrix),
         is_across = fh_has_plain_rows(block->step, fh_transposed(matrix));
    return (struct fh_matmul_input){
        is_along || is_across ? pack_in_place : pack_through_buffer,
        block->step,
        matrix,
        {fh_cell_of(block, &matrix, first, 0), view->dtype, matrix.rows - first,
         (is_across ? 1 : matrix.row_stride) * view->width,
         .k_stride = (is_along ? 1 : matrix.column_stride) * view->width},
        first,
        .is_read_in_runs = is_along || is_across};
}

struct fh_matmul_input fh_input_a(const struct fh_matmul_block *block)
{
    return input_of(block, block->matrices->a, block->row);
}

struct fh_matmul_input fh_input_b(const struct fh_matmul_block *block)
{
    return input_of(block, fh_transposed(block->matrices->b), block->column);
}
