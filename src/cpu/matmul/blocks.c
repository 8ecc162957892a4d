#include "cpu/matmul/blocks.h"

#include "cpu/strided/reader.h"

struct fh_cells fh_cells_of(const struct fh_matmul_block *block, const struct fh_matrix *matrix)
{
    const struct fh_view *view = fh_view_of(block, matrix);
    return (struct fh_cells){fh_cell_of(block, matrix, block->row, block->column), view->dtype,
                             matrix->row_stride * view->width, matrix->column_stride * view->width};
}

struct fh_epilogue fh_epilogue_of(const struct fh_matmul_block *block)
{
    const struct fh_matrices *m = block->matrices;
    struct fh_epilogue epilogue = {fh_cells_of(block, &m->c), .scale = block->step->matmul.scale};
    if (m->bias.operand)
        epilogue.bias = fh_cells_of(block, &m->bias);
    return epilogue;
}

static void open_row(struct fh_line *line, struct fh_layout *layout, const struct fh_step *step,
                     struct fh_matrix part, aclDataType dtype)
{
    layout->rank = 1;
    layout->dims[0] = part.columns;
    layout->stride_bytes[part.operand][0] =
        (part.columns > 1 ? part.column_stride : 1) * step->operands[part.operand].view.width;
    fh_open_line(line, step, part.operand, layout, 1, step->matmul.dtype, dtype);
}

void fh_read_rows(struct fh_dense_rows to, const struct fh_step *step, struct fh_matrix part,
                  const char *corner)
{
    struct fh_layout layout;
    struct fh_line line;
    open_row(&line, &layout, step, part, to.dtype);
    for (int64_t row = 0; row < part.rows; row++, to.data += to.pitch) {
        const char *read = fh_read_line(&line, corner + row * part.row_stride * line.reader.width,
                                        0, part.columns, to.data);
        if (read != to.data)
            memcpy(to.data, read, (size_t)(part.columns * line.conversion.to_width));
    }
}

void fh_write_rows(const struct fh_step *step, struct fh_matrix part, char *corner,
                   struct fh_dense_rows from)
{
    struct fh_layout layout;
    struct fh_line line;
    open_row(&line, &layout, step, part, from.dtype);
    for (int64_t row = 0; row < part.rows; row++)
        fh_write_line(&line, corner + row * part.row_stride * line.reader.width, 0, part.columns,
                      from.data + row * from.pitch);
}
