/*
 * Pairwise reduction, in an order that the shape alone decides. A line is cut into rows and those
 * into chunks. A chunk is reduced as kernels/lines.h says. The chunks of a row, and then the rows,
 * are joined pairwise in a tree of powers of two.
 */
#pragma once

#include "cpu/reduction/lines.h"

/* The most bytes of results, of the lines that are reduced together. */
enum { FH_RESULTS_BYTES = 4 * FH_KIB };

struct fh_reduction_job {
    const struct fh_layout *line;
    const struct fh_reduce_kernels *kernels;
    fh_reduce_along direct; /* for lines as they lie, or NULL */
    struct fh_line along, beside;
    int64_t width, length, pitch;
    bool goes_across, has_order;
    /* For a sum whose terms are not the elements themselves, or NULL. */
    void (*make_terms)(char *to, const char *from, int64_t count);
    int64_t row, chunk;
    /* A row takes up 2^row_bits chunk numbers, so that it is a subtree. */
    int row_bits;
    int64_t chunk_numbers;
    /* A job that reduces `even_rows` rows at a time as if they were lines, or NULL. */
    const struct fh_reduction_job *of_rows;
    int64_t even_rows;
};

/* `spare` is room for `of_rows`. */
void fh_prepare_reduction(struct fh_reduction_job *reducing, struct fh_reduction_job *spare,
                          const struct fh_step *step, struct fh_line_dtype computed,
                          enum fh_reducer reduce_values);

/* `centres` may be NULL. Otherwise a sum of squares in DOUBLE subtracts each line's own first. */
void fh_reduce_lines(const struct fh_reduction_job *reducing, const char *from,
                     const double *centres, int64_t lines, int threads, char *results);
