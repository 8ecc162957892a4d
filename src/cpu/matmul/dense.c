#include "cpu/matmul/dense.h"

#include "cpu/kernels/matmul.h"
#include "cpu/machine/machine.h"

/* A complex number takes two elements of a row. */
enum {
    SIDE = FH_DENSE_SIDE / 2,
    BUFFER_BYTES = FH_DENSE_SIDE * FH_DENSE_SIDE * 8 + FH_BUFFER_SLACK
};

static struct fh_matrix part_of(struct fh_matrix matrix, int64_t rows, int64_t columns)
{
    matrix.rows = rows;
    matrix.columns = columns;
    return matrix;
}

/* Follows each row of B with that row times i, so that a real kernel gives the complex result. */
static void add_rows_times_i(double *b, int64_t rows, int64_t columns)
{
    for (; rows > 0; rows--, b += 2 * FH_DENSE_SIDE)
        for (int64_t i = 0; i < 2 * columns; i += 2) {
            b[FH_DENSE_SIDE + i] = -b[i + 1];
            b[FH_DENSE_SIDE + i + 1] = b[i];
        }
}

static void multiply(const struct fh_matmul_block *block, char *scratch)
{
    const struct fh_matrices *m = block->matrices;
    aclDataType given = block->step->matmul.dtype;
    bool is_integer = !fh_dtype_in(given, FH_INEXACT);
    enum fh_dense_type type = !is_integer                  ? FH_DENSE_F64
                              : fh_dtype_width(given) <= 4 ? FH_DENSE_I32
                                                           : FH_DENSE_I64;
    int parts = fh_dtype_in(given, FH_CPLX) ? 2 : 1;
    aclDataType dtype =
        parts == 2 ? ACL_COMPLEX128 : (aclDataType[]){ACL_INT32, ACL_INT64, ACL_DOUBLE}[type];
    int64_t pitch = FH_DENSE_SIDE * fh_dtype_width(dtype) / parts, most = FH_DENSE_SIDE / parts;
    struct fh_dense_rows c = {scratch, dtype, pitch}, a = {c.data + BUFFER_BYTES, dtype, pitch},
                         b = {a.data + BUFFER_BYTES, dtype, parts * pitch};
    /* What the kernel reads beyond the block is cleared, since a subnormal there would be slow. */
    size_t used = (size_t)(fh_round_up(block->rows, FH_DENSE_ROWS) * pitch);
    memset(c.data, 0, used);
    memset(a.data, 0, used);
    memset(b.data, 0, (size_t)(fh_min(most, m->a.columns) * b.pitch));
    for (int64_t done = 0; done < m->a.columns; done += most) {
        int64_t k_size = fh_min(most, m->a.columns - done);
        fh_read_rows(a, block->step, part_of(m->a, block->rows, k_size),
                     fh_cell_of(block, &m->a, block->row, done));
        fh_read_rows(b, block->step, part_of(m->b, k_size, block->columns),
                     fh_cell_of(block, &m->b, done, block->column));
        if (parts == 2)
            add_rows_times_i((double *)b.data, k_size, block->columns);
        fh_machine.kernels->matmul->dense[type](c.data, a.data, b.data, (int)block->rows,
                                                (int)block->columns * parts, (int)k_size * parts);
    }
    fh_write_rows(block->step, part_of(m->c, block->rows, block->columns),
                  fh_cell_of(block, &m->c, block->row, block->column), c);
}

const struct fh_matmul_method fh_dense_method = {multiply,      FH_DENSE_SIDE,    SIDE,
                                                 FH_DENSE_ROWS, FH_DENSE_COLUMNS, false};
