/* The matmul kernels: a BLIS-style GEMM on packed panels, and three GEMV kernels for a few rows.
 *
 * All sum floats in one order, which K alone decides. K is cut into equal K blocks. Within a
 * block, product k is added to accumulator k % accumulators by a fused multiply-add, and the
 * accumulators are then added to the total one by one. The 16 accumulators are the vector lanes
 * of gemv_dot; the microkernel computes them one after another. */
#pragma once

#include "base/dtype.h"
#include "base/integers.h"

enum { FH_ACCUMULATORS = 16, FH_MAX_K_BLOCK = 1024, FH_MIN_INTERLEAVED_K = 512 };

struct fh_k_block {
    int k_size, accumulators;
    /* For the processor's BF16 dot instruction, which takes two values of k at each step. */
    bool is_paired;
};

/* The size of every K block but the last. */
static inline int fh_k_block_size(int64_t k_size, int64_t longest)
{
    return (int)fh_round_up(fh_divide_up(k_size, fh_divide_up(k_size, longest)), FH_ACCUMULATORS);
}

static inline int fh_k_steps_in(struct fh_k_block k_block)
{
    return k_block.is_paired ? (k_block.k_size + 1) / 2 : k_block.k_size;
}

/* A panel is `width` packed lines of A or B. It holds each accumulator's values of k in turn,
 * with one float from each line for each k. Zeros pad each accumulator's part, and a gap after
 * it absorbs the overrun of whole-vector stores. */
static inline int64_t fh_accumulator_pitch(struct fh_k_block k_block, int width)
{
    return fh_round_up(fh_k_steps_in(k_block), FH_ACCUMULATORS) / k_block.accumulators * width + 16;
}

static inline int64_t fh_panel_floats(struct fh_k_block k_block, int width)
{
    return fh_accumulator_pitch(k_block, width) * k_block.accumulators;
}

/* The scales of quantised lines. K and the size of a group are multiples of FH_PIECE. */
enum { FH_PIECE = 32 };

struct fh_scales {
    const char *data; /* of the first line's first group */
    aclDataType dtype;
    int64_t line_stride, group_stride, group;
    int64_t first_k; /* where the lines start */
};

/* Rows of A or columns of B, as FLOAT, FLOAT16 or BF16. Strides are in bytes, and one of the two
 * must be the element's width.
 *
 * For `gemv_dot` and `widen_weights` they may be contiguous INT8 or INT4, with scales. */
struct fh_lines {
    const char *data;
    aclDataType dtype;
    int64_t count;
    int64_t line_stride, k_stride;
    struct fh_scales scales;
};

static inline int64_t fh_bytes_along(const struct fh_lines *lines, int64_t k_steps)
{
    return k_steps * lines->k_stride >> (lines->dtype == ACL_INT4);
}

/* Runs of bytes that the microkernel prefetches as it computes, a cache line at a time. */
struct fh_prefetch {
    const char *run;
    int64_t done, bytes, pitch, runs;
};

/* The microkernel takes a list of these, with the most urgent first. */
enum { FH_PREFETCH_C, FH_PREFETCH_A, FH_PREFETCH_B, FH_PREFETCHES };

/* Partial sums of C. `is_empty` says that they start from 0, whatever the memory holds. */
struct fh_totals {
    float *data;
    int64_t pitch;
    bool is_empty;
};

/* A part of C or of the bias, in any strides and dtype. */
struct fh_cells {
    char *data;
    aclDataType dtype;
    int64_t row_stride, column_stride;
};

/* out = bias + scale * total, or only the total if the bias has no data. */
struct fh_epilogue {
    struct fh_cells out, bias;
    float scale;
};

static inline struct fh_epilogue fh_epilogue_from(const struct fh_epilogue *whole, int64_t row,
                                                  int64_t column)
{
    struct fh_epilogue part = *whole;
    part.out.data += row * part.out.row_stride + column * part.out.column_stride;
    if (part.bias.data)
        part.bias.data += row * part.bias.row_stride + column * part.bias.column_stride;
    return part;
}

/* A run of a batch of tiny matrices of one dtype. Each operand's next matrix is `pitch` bytes on.
 */
struct fh_tiny_batch {
    struct fh_cells a, b;
    struct fh_epilogue epilogue;
    int64_t a_pitch, b_pitch, out_pitch, bias_pitch;
    int64_t rows, columns, k_size, count;
};

/* The other dtypes are multiplied in dense blocks, whose rows all have this many elements. */
enum { FH_DENSE_SIDE = 128, FH_DENSE_ROWS = 4, FH_DENSE_COLUMNS = 32 };
enum fh_dense_type { FH_DENSE_I32, FH_DENSE_I64, FH_DENSE_F64, FH_DENSE_TYPES };

/* The limits of one call of a GEMV kernel. */
enum { FH_DOT_FLOATS = 8 * FH_MAX_K_BLOCK, FH_MOST_DOT_ROWS = 24, FH_MOST_TRANSPOSING_ROWS = 4 };

struct fh_matmul_kernels {
    int tile_rows, tile_columns;
    bool has_pairs;

    void (*pack)(float *panels, int width, const struct fh_lines *lines, struct fh_k_block k_block);
    /* Dequantises at most one K block into dense rows. */
    void (*widen_weights)(float *to, const struct fh_lines *lines, int k_size);
    /* The same for a multiple of 16 lines that lie side by side, within one group. Each k gives a
     * dense row. */
    void (*widen_weight_rows)(float *to, const struct fh_lines *lines, int k_size,
                              const float *scales, const float *offsets);

    /* The next four add K blocks to the totals, whose rows are padded to whole vectors. The
     * microkernel computes one register tile from a panel of A and a panel of B. */
    void (*microkernel)(struct fh_totals totals, int rows, int columns, const float *a,
                        const float *b, struct fh_k_block k_block, struct fh_prefetch *ahead);
    /* A few packed rows of A times a row-major B, which is read in place in whole tiles of
     * columns. `accumulators` is scratch memory of the totals' size. */
    void (*gemv_axpy)(struct fh_totals totals, float *accumulators, int rows, const float *a,
                      const struct fh_lines *b, struct fh_k_block k_block);
    /* A few zero-padded rows of A times a column-major B, as dot products. It may take several K
     * blocks, each with FH_ACCUMULATORS accumulators. */
    void (*gemv_dot)(struct fh_totals totals, int rows, const float *a, int64_t a_pitch,
                     const struct fh_lines *b, int k_size, int k_block_size);

    /* The same for a short K, which has one accumulator: it transposes B in registers. Given
     * more than one row, it reads and writes FH_MOST_TRANSPOSING_ROWS. */
    void (*gemv_transposing)(struct fh_totals totals, int rows, const float *a, int64_t a_pitch,
                             const struct fh_lines *b, int k_size);

    void (*apply_epilogue)(const struct fh_epilogue *epilogue, struct fh_totals totals,
                           int64_t rows, int64_t columns);

    /* Packs nothing, and computes one element at a time. */
    void (*multiply_tiny)(const struct fh_tiny_batch *batch);

    /* For FLOAT and one accumulator: reads A in place, and writes contiguous rows of C from the
     * registers. Any bias has contiguous rows too. */
    void (*multiply_direct)(const struct fh_epilogue *epilogue, const struct fh_lines *a,
                            const float *b_panels, int64_t columns, struct fh_k_block k_block);

    /* The accumulators of each K block of one dot product, whose two lines are contiguous. */
    void (*dot)(float (*accumulators)[FH_ACCUMULATORS], aclDataType dtype, const char *a,
                const char *b, int64_t k_size, int k_block_size);

    /* c += a b, in order. The rows and columns are rounded up to FH_DENSE_ROWS and _COLUMNS. */
    void (*dense[FH_DENSE_TYPES])(void *c, const void *a, const void *b, int rows, int columns,
                                  int k_size);
};
