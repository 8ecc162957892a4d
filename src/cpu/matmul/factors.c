#include "cpu/matmul/factors.h"

#include "backend/quantised_weights.h"
#include "cpu/machine/machine.h"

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

static void widen_each_weight(const struct fh_factor *factor, float *to, int64_t pitch,
                              struct fh_range lines, int64_t start, int64_t depth)
{
    struct fh_weights weights = fh_weights_of(factor->step);
    for (int64_t term = 0; term < depth; term++)
        for (int64_t line = lines.begin; line < lines.end; line++)
            to[(line - lines.begin) * pitch + term] =
                fh_weight_at(&weights, start + term, factor->first_line + line);
}

void fh_widen_lines(const struct fh_factor *factor, float *to, int64_t pitch, struct fh_range lines,
                    int64_t start, int64_t depth)
{
    if (fh_is_quantised(factor->step, factor->matrix.operand)) {
        widen_each_weight(factor, to, pitch, lines, start, depth);
        return;
    }
    struct fh_matrix part = factor->matrix;
    part.rows = lines.end - lines.begin;
    part.columns = depth;
    fh_read_rows((struct fh_dense_rows){(char *)to, ACL_FLOAT, pitch * (int64_t)sizeof *to},
                 factor->step, part, fh_lines_of(factor, lines, start).data);
}

static void pack_in_place(const struct fh_factor *factor, float *panels, int width,
                          struct fh_range lines, int64_t start, struct fh_section section,
                          float *room)
{
    (void)room;
    struct fh_lines part = fh_lines_of(factor, lines, start);
    fh_machine.kernels->matmul->pack(panels, width, &part, section);
}

static void pack_through_room(const struct fh_factor *factor, float *panels, int width,
                              struct fh_range lines, int64_t start, struct fh_section section,
                              float *room)
{
    for (int64_t first = lines.begin; first < lines.end;
         first += width, panels += fh_panel_floats(section, width)) {
        struct fh_lines wide = {(char *)room, ACL_FLOAT, fh_min(width, lines.end - first),
                                section.depth * (int64_t)sizeof *room,
                                .depth_stride = sizeof *room};
        struct fh_range some = {first, first + wide.count};
        if (factor->lines.scales.data) {
            struct fh_lines part = fh_lines_of(factor, some, start);
            fh_machine.kernels->matmul->widen_weights(room, &part, section.depth);
        } else {
            fh_widen_lines(factor, room, section.depth, some, start, section.depth);
        }
        fh_machine.kernels->matmul->pack(panels, width, &wide, section);
    }
}

static struct fh_factor weights_of(const struct fh_step *step, struct fh_matrix matrix,
                                   int64_t first)
{
    struct fh_weights own = fh_weights_of(step);
    struct fh_factor factor = {pack_through_room, step, matrix, .first_line = first};
    if (fh_has_plain_weights(step, matrix))
        factor.lines =
            (struct fh_lines){fh_place_in(&own.bytes, 0, first),
                              own.pairing == FH_WHOLE_BYTES ? ACL_INT8 : ACL_INT4,
                              matrix.rows - first,
                              own.bytes.strides[1],
                              1,
                              {fh_place_in(&own.scales, 0, first), own.scales.dtype,
                               own.scales.strides[1], own.scales.strides[0], own.group, 0}};
    return factor;
}

static struct fh_factor factor_of(const struct fh_matmul_block *block, struct fh_matrix matrix,
                                  int64_t first)
{
    if (fh_is_quantised(block->step, matrix.operand))
        return weights_of(block->step, matrix, first);
    const struct fh_view *view = fh_view_of(block, &matrix);
    bool is_along = fh_has_plain_rows(block->step, matrix),
         is_across = fh_has_plain_rows(block->step, fh_transposed(matrix));
    return (struct fh_factor){is_along || is_across ? pack_in_place : pack_through_room,
                              block->step,
                              matrix,
                              {fh_cell_of(block, &matrix, first, 0), view->dtype,
                               matrix.rows - first,
                               (is_across ? 1 : matrix.row_stride) * view->width,
                               .depth_stride = (is_along ? 1 : matrix.column_stride) * view->width},
                              first};
}

struct fh_factor fh_left_factor(const struct fh_matmul_block *block)
{
    return factor_of(block, block->matrices->a, block->row);
}

struct fh_factor fh_right_factor(const struct fh_matmul_block *block)
{
    return factor_of(block, fh_transposed(block->matrices->b), block->column);
}
