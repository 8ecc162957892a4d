/* Folding the lines of a reduction, in an order that its shape alone decides.
 *
 * A line is cut into rows and those into chunks. A chunk is folded as kernels/lines.h says. The
 * chunks of a row, and then the rows, are joined pairwise in a tree of powers of two. */
#pragma once

#include "cpu/reduction/lines.h"

/* The most bytes of results, of the lines that are folded together. */
enum { FH_RESULTS_BYTES = 4 * FH_KIB };

struct fh_folding {
    const struct fh_layout *line;
    const struct fh_fold_kernels *kernels;
    fh_fold_along direct; /* for lines as they lie, or NULL */
    struct fh_line along, beside;
    int64_t width, length, pitch;
    bool goes_across, has_order, squares;
    int64_t row, chunk;
    /* A row takes up 2^row_bits chunk numbers, so that it is a subtree. */
    int row_bits;
    int64_t chunk_numbers;
    /* Folds `even_rows` rows at a time as if they were lines, or is NULL. */
    const struct fh_folding *of_rows;
    int64_t even_rows;
};

/* `spare` is room for `of_rows`. */
void fh_prepare_folding(struct fh_folding *folding, struct fh_folding *spare,
                        const struct fh_plan *plan, struct fh_line_dtype computed,
                        enum fh_reducer fold);

void fh_fold_lines(const struct fh_folding *folding, const char *from, int64_t lines, int threads,
                   char *results);
