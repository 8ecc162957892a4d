/* Matrices as LAPACK takes them, and copies between those and the caller's tensors. */
#pragma once

#include "plan/view.h"

/* Column-major, in DOUBLE or COMPLEX128. */
struct fh_columns {
    double *data;
    int rows, count;
    int lead;  /* the elements from one column to the next */
    int parts; /* the doubles in an element */
};

static inline double *fh_element_at(struct fh_columns matrix, int64_t row, int64_t column)
{
    return matrix.data + (column * matrix.lead + row) * matrix.parts;
}

/* The block whose first element is at a row and a column. */
static inline struct fh_columns fh_block_of(struct fh_columns matrix, int row, int column, int rows,
                                            int count)
{
    return (struct fh_columns){fh_element_at(matrix, row, column), rows, count, matrix.lead,
                               matrix.parts};
}

/* A matrix of a tensor. Its strides are in bytes. */
struct fh_strided_matrix {
    char *data;
    aclDataType dtype;
    int64_t row_stride, column_stride;
};

static inline struct fh_strided_matrix fh_strided_transpose(struct fh_strided_matrix matrix)
{
    return (struct fh_strided_matrix){matrix.data, matrix.dtype, matrix.column_stride,
                                      matrix.row_stride};
}

static inline struct fh_strided_matrix fh_from_column(struct fh_strided_matrix matrix, int column)
{
    matrix.data += column * matrix.column_stride;
    return matrix;
}

void fh_load_columns(struct fh_columns to, struct fh_strided_matrix from);
void fh_store_columns(struct fh_strided_matrix to, struct fh_columns from);

/* These turn real columns into floats with the same `lead`, in place, and back. */
void fh_narrow_columns(struct fh_columns columns);
void fh_widen_columns(struct fh_columns columns);

/* For columns that start with number `first` of their matrix. */
void fh_set_identity(struct fh_columns columns, int first);
void fh_clear_above_diagonal(struct fh_columns columns, int first);
void fh_clear_below_diagonal(struct fh_columns columns, int first);
