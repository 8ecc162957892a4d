#include "backend/matrices.h"

#include "base/integers.h"

static struct fh_matrix matrix_of(const struct fh_step *step, int operand)
{
    const struct fh_view *view = &step->operands[operand].view;
    const int64_t *dims = view->dims + view->rank - 2, *strides = view->strides + view->rank - 2;
    return (struct fh_matrix){operand, dims[0], dims[1], dims[0] > 1 ? strides[0] : 0,
                              dims[1] > 1 ? strides[1] : 0};
}

void fh_transpose_matrices(struct fh_matrices *matrices)
{
    struct fh_matrix a = matrices->a;
    matrices->a = fh_transposed(matrices->b);
    matrices->b = fh_transposed(a);
    matrices->c = fh_transposed(matrices->c);
    matrices->bias = fh_transposed(matrices->bias);
}

/* The stride of the rows if the innermost axis of the batch continues them, or else -1. */
static int64_t continued_stride(const struct fh_step *step, const struct fh_matrix *matrix)
{
    int64_t stride = step->layouts->stride_bytes[matrix->operand][0] /
                     step->operands[matrix->operand].view.width;
    return matrix->rows == 1                             ? stride
           : stride == matrix->rows * matrix->row_stride ? matrix->row_stride
                                                         : -1;
}

void fh_find_matrices(const struct fh_step *step, struct fh_matrices *matrices)
{
    struct fh_matrix c = matrix_of(step, 0), a = matrix_of(step, 1), b = matrix_of(step, 2);
    struct fh_layout *batch = &matrices->batch;
    *batch = step->layouts[FH_OUTER];
    bool adds =
        step->operand_count > FH_MATMUL_BIAS && step->matmul.quantisation.scales != FH_MATMUL_BIAS;
    b.rows = a.columns; /* packed weights have fewer bytes */
    b.columns = c.columns;
    matrices->bias = adds ? matrix_of(step, FH_MATMUL_BIAS) : (struct fh_matrix){0};
    /* A batch whose members share B is one matmul with more rows. */
    int64_t c_stride = continued_stride(step, &c), a_stride = continued_stride(step, &a);
    if (!adds && batch->dims[0] > 1 && batch->stride_bytes[b.operand][0] == 0 && c_stride > 0 &&
        a_stride > 0) {
        c.rows = a.rows *= batch->dims[0];
        c.row_stride = c_stride;
        a.row_stride = a_stride;
        batch->dims[0] = 1;
    }
    matrices->c = c;
    matrices->a = a;
    matrices->b = b;
    if (c.row_stride == 1 && c.column_stride > 1)
        fh_transpose_matrices(matrices);
}

struct fh_blas_form fh_blas_form_of(const struct fh_step *step, const struct fh_matrix *matrix)
{
    const struct fh_view *view = &step->operands[matrix->operand].view;
    for (int flips = 0; flips < 2 && (uintptr_t)view->storage % view->width == 0; flips++) {
        struct fh_matrix m = flips ? fh_transposed(*matrix) : *matrix;
        int64_t lead = m.rows == 1 ? m.columns : m.row_stride;
        if ((m.columns == 1 || m.column_stride == 1) && lead >= m.columns &&
            fh_max(lead, m.rows) <= INT32_MAX)
            return (struct fh_blas_form){(int)lead, flips};
    }
    return (struct fh_blas_form){0, false};
}
