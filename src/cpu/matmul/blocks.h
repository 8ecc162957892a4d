/* A matmul is cut into blocks of C. One thread computes each block, in its scratch memory. */
#pragma once

#include "backend/matrices.h"
#include "cpu/kernels/matmul.h"

struct fh_matmul_block {
    const struct fh_step *step;
    const struct fh_matrices *matrices;
    int64_t number; /* in the batch */
    int64_t row, column, rows, columns;
    bool has_packed_a; /* the scratch memory holds it, from this thread's block before */
};

static inline const struct fh_view *fh_view_of(const struct fh_matmul_block *block,
                                               const struct fh_matrix *matrix)
{
    return &block->step->operands[matrix->operand].view;
}

static inline char *fh_cell_of(const struct fh_matmul_block *block, const struct fh_matrix *matrix,
                               int64_t row, int64_t column)
{
    const struct fh_view *view = fh_view_of(block, matrix);
    return fh_view_data(view) +
           fh_offset_at(&block->matrices->batch, matrix->operand, block->number) +
           (row * matrix->row_stride + column * matrix->column_stride) * view->width;
}

/* A matrix from the block's first row and column on. */
struct fh_cells fh_cells_of(const struct fh_matmul_block *block, const struct fh_matrix *matrix);
struct fh_epilogue fh_epilogue_of(const struct fh_matmul_block *block);

/* A function that computes a block, with the largest block that it takes and the multiples that
 * it prefers. */
struct fh_matmul_method {
    void (*multiply)(const struct fh_matmul_block *block, char *scratch);
    int64_t most_rows, most_columns;
    int64_t row_unit, column_unit;
    bool keeps_a; /* for the next block of the same rows */
};

/* Dense rows in scratch memory. The pitch is in bytes. */
struct fh_dense_rows {
    char *data;
    aclDataType dtype;
    int64_t pitch;
};

/* These copy between dense rows and the part of a matrix that starts at `corner`, in any layout
 * and dtype. Elements are rounded to the matmul's dtype on the way. */
void fh_read_rows(struct fh_dense_rows to, const struct fh_step *step, struct fh_matrix part,
                  const char *corner);
void fh_write_rows(const struct fh_step *step, struct fh_matrix part, char *corner,
                   struct fh_dense_rows from);
