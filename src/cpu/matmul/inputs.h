/* A and B of one block, each seen as lines along K: the rows of A and the columns of B.
 *
 * The GEMM microkernel reads only packed panels, as in BLIS. So a new format, such as quantised
 * weights, needs only a `pack` function. */
#pragma once

#include "cpu/kernels/matmul.h"
#include "cpu/matmul/blocks.h"

struct fh_matmul_input {
    /* Packs some lines for the K block that begins at `start`. `buffer` has space for one
     * panel's lines as floats. */
    void (*pack)(const struct fh_matmul_input *input, float *panels, int width,
                 struct fh_range lines, int64_t start, struct fh_k_block k_block, float *buffer);
    const struct fh_step *step;
    struct fh_matrix matrix; /* with the lines as its rows */
    struct fh_lines lines;
    int64_t first_line;   /* in the whole matrix */
    bool is_read_in_runs; /* `lines` are contiguous along K or across it */
    bool has_weight_rows;
};

struct fh_matmul_input fh_input_a(const struct fh_matmul_block *block);
struct fh_matmul_input fh_input_b(const struct fh_matmul_block *block);

/* Whether a matrix has contiguous rows of floats, which kernels can read in place. */
bool fh_has_plain_rows(const struct fh_step *step, struct fh_matrix matrix);

/* The same for quantised weights, given with their columns as rows. */
bool fh_has_plain_weights(const struct fh_step *step, struct fh_matrix matrix);

/* Whether the matrix is the quantised one, with its weights contiguous across K. */
bool fh_has_weight_rows(const struct fh_step *step, struct fh_matrix matrix);

/* Dequantises a panel's columns of such a B into `buffer`, and describes them. */
struct fh_lines fh_widen_weight_rows(const struct fh_matmul_input *input, float *buffer,
                                     struct fh_range lines, int64_t start, int k_size);

static inline struct fh_lines fh_lines_of(const struct fh_matmul_input *input,
                                          struct fh_range lines, int64_t start)
{
    struct fh_lines part = input->lines;
    part.data += lines.begin * part.line_stride + fh_bytes_along(&part, start);
    if (part.scales.data) {
        part.scales.data += lines.begin * part.scales.line_stride;
        part.scales.first_k = start;
    }
    part.count = lines.end - lines.begin;
    return part;
}

/* Copies a range of K of some lines, as rows of floats. It may overwrite FH_BUFFER_SLACK bytes
 * past each row. */
void fh_widen_lines(const struct fh_matmul_input *input, float *to, int64_t pitch,
                    struct fh_range lines, int64_t start, int64_t k_size);
