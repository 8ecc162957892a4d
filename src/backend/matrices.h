/* The matrices of a product, as the back ends want to know them. */
#pragma once

#include "plan/step.h"

struct fh_matrix {
    int operand;
    int64_t rows, columns;
    int64_t row_stride, column_stride; /* in elements */
};

static inline struct fh_matrix fh_transposed(struct fh_matrix m)
{
    struct fh_matrix turned = {m.operand, m.columns, m.rows, m.column_stride, m.row_stride};
    return turned;
}

/* c = a b for each element of `batch`, with a c whose rows are contiguous if any are. */
struct fh_matrices {
    struct fh_matrix c, a, b;
    struct fh_matrix addend; /* with the operand 0 if there is none */
    struct fh_layout batch;
};

FH_SHARED void fh_find_matrices(const struct fh_step *step, struct fh_matrices *matrices);

/* The same product, as c' = b' a'. */
void fh_transpose_matrices(struct fh_matrices *matrices);

/* How BLAS can take a matrix where it lies. Its `lead` is 0 if it cannot. */
struct fh_blas_form {
    int lead;
    bool is_transposed;
};

FH_SHARED struct fh_blas_form fh_blas_form_of(const struct fh_step *step,
                                              const struct fh_matrix *matrix);
