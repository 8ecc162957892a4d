/* The two factors of a block of floats, as lines along the sum.
 *
 * Packing is the only way in which many rows read a factor. So a new kind of factor, as
 * quantised weights are, is a `pack` that writes panels. */
#pragma once

#include "cpu/kernels/matmul.h"
#include "cpu/matmul/blocks.h"

struct fh_factor {
    /* Some lines of a section that starts at term `start`. `room` holds a panel's lines as floats.
     */
    void (*pack)(const struct fh_factor *factor, float *panels, int width, struct fh_range lines,
                 int64_t start, struct fh_section section, float *room);
    const struct fh_step *step;
    struct fh_matrix matrix; /* with the lines as its rows */
    struct fh_lines lines;
    int64_t first_line; /* in the whole matrix */
};

struct fh_factor fh_left_factor(const struct fh_matmul_block *block);
struct fh_factor fh_right_factor(const struct fh_matmul_block *block);

/* Whether kernels can read a matrix along its rows, where it lies. */
bool fh_has_plain_rows(const struct fh_step *step, struct fh_matrix matrix);

/* The same for quantised weights, given with their columns as rows. */
bool fh_has_plain_weights(const struct fh_step *step, struct fh_matrix matrix);

static inline struct fh_lines fh_lines_of(const struct fh_factor *factor, struct fh_range lines,
                                          int64_t start)
{
    struct fh_lines part = factor->lines;
    part.data += lines.begin * part.line_stride + fh_bytes_along(&part, start);
    if (part.scales.data) {
        part.scales.data += lines.begin * part.scales.line_stride;
        part.scales.first_term = start;
    }
    part.count = lines.end - lines.begin;
    return part;
}

/* Copies some terms of some lines as rows of floats. FH_BUFFER_SLACK past a row is spoilt. */
void fh_widen_lines(const struct fh_factor *factor, float *to, int64_t pitch, struct fh_range lines,
                    int64_t start, int64_t depth);
