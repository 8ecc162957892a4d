/* A matmul step as the matrices A, B and C that a GEMM takes. */
#pragma once

#include "plan/step.h"

struct fh_matrix {
    int operand;
    int64_t rows, columns;
    int64_t row_stride, column_stride; /* in elements */
};

static inline struct fh_matrix fh_transposed(struct fh_matrix m)
{
    struct fh_matrix transposed = {m.operand, m.columns, m.rows, m.column_stride, m.row_stride};
    return transposed;
}

/* C = A B for each element of `batch`. If C is column-major, the problem is transposed. */
struct fh_matrices {
    struct fh_matrix c, a, b;
    struct fh_matrix bias; /* with the operand 0 if there is none */
    struct fh_layout batch;
};

FH_SHARED void fh_find_matrices(const struct fh_step *step, struct fh_matrices *matrices);

/* Turns C = A B into the equal problem C' = B' A'. */
void fh_transpose_matrices(struct fh_matrices *matrices);

/* The leading dimension and the transpose flag with which BLAS can read a matrix in place.
 * `lead` is 0 if it cannot. */
struct fh_blas_form {
    int lead;
    bool is_transposed;
};

FH_SHARED struct fh_blas_form fh_blas_form_of(const struct fh_step *step,
                                              const struct fh_matrix *matrix);
