/* GEMV kernels for a column-major B, which they read once and in place. In gemv_dot, each vector
 * lane is one accumulator. */
#pragma once

#include <stdalign.h>

#include "base/invariant.h"
#include "cpu/kernels/matmul_dequantise.h"

enum {
    ACCUMULATOR_VECTORS = FH_ACCUMULATORS / FLOAT_LANES,
    DOT_COLUMNS = VECTOR_BYTES == 64                             ? 4
                  : VECTOR_BYTES == 32 || VECTOR_REGISTERS == 32 ? 2
                                                                 : 1,
    DOT_ROWS = VECTOR_BYTES == 64 ? 6 : 3,
    /* The distance between the columns of a pass. The next pass takes their neighbours, so each
     * is a sequential stream for the prefetcher. */
    DOT_GAP = FLOAT_LANES / DOT_COLUMNS,
};

/* The accumulators of one K block of one row, for as many columns as a vector has lanes. */
struct accumulators {
    alignas(FH_CACHE_LINE) float of_column[FLOAT_LANES][FH_ACCUMULATORS];
};

struct gemv {
    struct accumulators *accumulators; /* for each row */
    int column;
    const float *a;
    int64_t a_pitch;
    const char *b[DOT_COLUMNS];
    int k_size;
    /* The prefetch distance from each column, and how much it grows with each step. */
    int64_t ahead, ahead_step;
    /* For quantised columns, whose K block may start halfway through a piece. */
    float (*scales)[K_BLOCK_SCALES];
    bool starts_midway;
};

FH_TEMPLATE void add_dot_step(float_vector sums[DOT_ROWS][DOT_COLUMNS][ACCUMULATOR_VECTORS],
                              int rows, aclDataType dtype, const struct gemv *gemv, int k,
                              int count)
{
    UNROLLED
    for (int part = 0; part < ACCUMULATOR_VECTORS; part++, k += FLOAT_LANES, count -= FLOAT_LANES) {
        float_vector columns[DOT_COLUMNS];
        UNROLLED
        for (int column = 0; column < DOT_COLUMNS; column++)
            columns[column] =
                load_floats(dtype, gemv->b[column] + (int64_t)k * width_of(dtype), count);
        UNROLLED
        for (int row = 0; row < rows; row++) {
            float_vector a = floats_at(gemv->a + row * gemv->a_pitch + k);
            UNROLLED
            for (int column = 0; column < DOT_COLUMNS; column++)
                sums[row][column][part] = multiply_add(a, columns[column], sums[row][column][part]);
        }
    }
}

#define EACH_ACCUMULATOR_VECTOR(rows)                                                              \
    UNROLLED for (int row = 0; row < (rows); row++)                                                \
        UNROLLED for (int column = 0; column < DOT_COLUMNS; column++)                              \
            UNROLLED for (int part = 0; part < ACCUMULATOR_VECTORS; part++)

FH_TEMPLATE void dot_k_block_of(int rows, aclDataType dtype, struct gemv gemv)
{
    const int step = FH_CACHE_LINE / width_of(dtype);
    float_vector sums[DOT_ROWS][DOT_COLUMNS][ACCUMULATOR_VECTORS];
    EACH_ACCUMULATOR_VECTOR(rows) sums[row][column][part] = broadcast_float(0);
    int k = 0;
    for (; k + step <= gemv.k_size; k += step, gemv.ahead += gemv.ahead_step) {
        UNROLLED
        for (int column = 0; column < DOT_COLUMNS; column++)
            fetch_soon(gemv.b[column], gemv.ahead);
        UNROLLED
        for (int done = 0; done < step; done += FH_ACCUMULATORS)
            add_dot_step(sums, rows, dtype, &gemv, k + done, FH_ACCUMULATORS);
    }
    for (; k < gemv.k_size; k += FH_ACCUMULATORS)
        add_dot_step(sums, rows, dtype, &gemv, k, gemv.k_size - k);
    EACH_ACCUMULATOR_VECTOR(rows)
    put_floats(gemv.accumulators[row].of_column[gemv.column + column * DOT_GAP] +
                   part * FLOAT_LANES,
               sums[row][column][part]);
}

FH_TEMPLATE void dot_k_block_in(aclDataType dtype, int rows, const struct gemv *gemv)
{
    UNROLLED
    for (int constant = 1; constant <= DOT_ROWS; constant++)
        if (rows == constant)
            dot_k_block_of(constant, dtype, *gemv);
}

static __attribute__((noinline)) void dot_k_block(aclDataType dtype, int rows,
                                                  const struct gemv *gemv)
{
    WITH_FLOAT_DTYPE(dot_k_block_in, dtype, rows, gemv);
}

FH_TEMPLATE void add_weight_steps(float_vector sums[DOT_ROWS][DOT_COLUMNS][ACCUMULATOR_VECTORS],
                                  int rows, aclDataType dtype, const struct gemv *gemv, int64_t k,
                                  int64_t piece, int count)
{
    UNROLLED
    for (int i = 0; i < count / FLOAT_LANES; i++) {
        float_vector columns[DOT_COLUMNS];
        UNROLLED
        for (int column = 0; column < DOT_COLUMNS; column++)
            columns[column] = load_weights(dtype,
                                           gemv->b[column] + weight_bytes(dtype, k) +
                                               weight_bytes(dtype, i * FLOAT_LANES),
                                           gemv->scales[column][piece]);
        UNROLLED
        for (int row = 0; row < rows; row++) {
            float_vector a = in_weight_order(
                dtype, floats_at(gemv->a + row * gemv->a_pitch + k + i * FLOAT_LANES));
            UNROLLED
            for (int column = 0; column < DOT_COLUMNS; column++) {
                float_vector *sum = &sums[row][column][i % ACCUMULATOR_VECTORS];
                *sum = multiply_add(a, columns[column], *sum);
            }
        }
    }
}

FH_TEMPLATE void dot_weights_of(int rows, aclDataType dtype, struct gemv gemv)
{
    float_vector sums[DOT_ROWS][DOT_COLUMNS][ACCUMULATOR_VECTORS];
    EACH_ACCUMULATOR_VECTOR(rows) sums[row][column][part] = broadcast_float(0);
    int64_t k = 0, piece = 0;
    if (gemv.starts_midway) {
        add_weight_steps(sums, rows, dtype, &gemv, k, piece++, FH_ACCUMULATORS);
        k += FH_ACCUMULATORS;
    }
    for (; k + FH_PIECE <= gemv.k_size; k += FH_PIECE, piece++) {
        UNROLLED
        for (int column = 0; column < DOT_COLUMNS; column++)
            fetch_soon(gemv.b[column], weight_bytes(dtype, k) + gemv.ahead);
        add_weight_steps(sums, rows, dtype, &gemv, k, piece, FH_PIECE);
    }
    if (k < gemv.k_size)
        add_weight_steps(sums, rows, dtype, &gemv, k, piece, FH_ACCUMULATORS);
    EACH_ACCUMULATOR_VECTOR(rows)
    put_floats(gemv.accumulators[row].of_column[gemv.column + column * DOT_GAP] +
                   part * FLOAT_LANES,
               in_k_order(dtype, sums[row][column][part]));
}

static __attribute__((noinline)) void dot_weights(aclDataType dtype, int rows,
                                                  const struct gemv *gemv)
{
    UNROLLED
    for (int constant = 1; constant <= DOT_ROWS; constant++)
        if (rows == constant && dtype == ACL_INT4)
            dot_weights_of(constant, ACL_INT4, *gemv);
        else if (rows == constant)
            dot_weights_of(constant, ACL_INT8, *gemv);
}

static void add_accumulators(float *totals, bool is_empty, const struct accumulators *accumulators)
{
    float_vector total = is_empty ? broadcast_float(0) : floats_at(totals), square[FLOAT_LANES];
    for (int part = 0; part < ACCUMULATOR_VECTORS; part++) {
        UNROLLED
        for (int column = 0; column < FLOAT_LANES; column++)
            square[column] = floats_at(accumulators->of_column[column] + part * FLOAT_LANES);
        transpose_floats(square);
        UNROLLED
        for (int accumulator = 0; accumulator < FLOAT_LANES; accumulator++)
            total += square[accumulator];
    }
    put_floats(totals, total);
}

/* More rows than the registers hold take several passes, each of which prefetches its share of
 * the next columns. Lanes past the last column repeat that column. */
static void gemv_dot(struct fh_totals totals, int rows, const float *a, int64_t a_pitch,
                     const struct fh_lines *b, int k_size, int k_block_size)
{
    struct accumulators accumulators[FH_MOST_DOT_ROWS];
    int k_blocks = (int)fh_divide_up(k_size, k_block_size),
        passes = (int)fh_divide_up(rows, DOT_ROWS);
    int each = (int)fh_divide_up(rows, passes);
    FH_ASSERT(k_blocks * rows <= FH_MOST_DOT_ROWS);
    float scales[DOT_COLUMNS][K_BLOCK_SCALES];
    struct gemv gemv = {
        .a_pitch = a_pitch, .ahead_step = fh_divide_up(FH_CACHE_LINE, passes), .scales = scales};
    /* A short column ends before the prefetcher has started, so prefetch the next columns. */
    int64_t ahead = b->line_stride <= 2 * FH_KIB ? FLOAT_LANES * b->line_stride : FH_KIB;
    int64_t pass_bytes = fh_bytes_along(b, k_block_size) / passes;
    for (int64_t first = 0; first < b->count; first += FLOAT_LANES) {
        for (gemv.column = 0; gemv.column < DOT_GAP; gemv.column++)
            for (int k_block = 0, done = 0; k_block < k_blocks; k_block++, done += k_block_size) {
                gemv.k_size = (int)fh_min(k_block_size, k_size - done);
                gemv.starts_midway = (b->scales.first_k + done) & FH_ACCUMULATORS;
                for (int i = 0; i < DOT_COLUMNS; i++) {
                    int64_t line = fh_min(first + gemv.column + i * DOT_GAP, b->count - 1);
                    gemv.b[i] = b->data + fh_bytes_along(b, done) + line * b->line_stride;
                    if (b->scales.data)
                        load_scales(scales[i], b, line, done, gemv.k_size);
                }
                int next = gemv.column + 1 < DOT_GAP ? 1 : FLOAT_LANES - gemv.column;
                gemv.ahead = passes == 1 ? ahead : next * b->line_stride;
                for (int row = 0; row < rows; row += each, gemv.ahead += pass_bytes) {
                    gemv.accumulators = &accumulators[k_block * rows + row];
                    gemv.a = a + row * a_pitch + done;
                    (b->scales.data ? dot_weights
                                    : dot_k_block)(b->dtype, (int)fh_min(each, rows - row), &gemv);
                }
            }
        for (int k_block = 0; k_block < k_blocks; k_block++)
            for (int row = 0; row < rows; row++)
                add_accumulators(totals.data + row * totals.pitch + first,
                                 totals.is_empty && k_block == 0,
                                 &accumulators[k_block * rows + row]);
    }
}

/* Several K blocks at a time, to hide the latency of the multiply-add. */
FH_TEMPLATE void dot_blocks(int blocks, aclDataType dtype, float (*to)[FH_ACCUMULATORS],
                            const char *a, const char *b, int k_size)
{
    float_vector sums[DOT_COLUMNS][ACCUMULATOR_VECTORS] = {0};
    for (int k = 0; k < k_size; k += FH_ACCUMULATORS)
        UNROLLED
    for (int block = 0; block < blocks; block++)
        UNROLLED
    for (int part = 0; part < ACCUMULATOR_VECTORS; part++) {
        int first = k + part * FLOAT_LANES, count = blocks > 1 ? FLOAT_LANES : k_size - first;
        int64_t offset = (int64_t)(block * k_size + first) * width_of(dtype);
        sums[block][part] = multiply_add(load_floats(dtype, a + offset, count),
                                         load_floats(dtype, b + offset, count), sums[block][part]);
    }
    memcpy(to, sums, (size_t)blocks * sizeof *to);
}

FH_TEMPLATE void dot_in(aclDataType dtype, float (*to)[FH_ACCUMULATORS], const char *a,
                        const char *b, int64_t k_size, int k_block_size)
{
    int64_t k = 0, width = width_of(dtype);
    for (; k + DOT_COLUMNS * k_block_size <= k_size; k += DOT_COLUMNS * k_block_size)
        dot_blocks(DOT_COLUMNS, dtype, to + k / k_block_size, a + k * width, b + k * width,
                   k_block_size);
    for (; k < k_size; k += k_block_size)
        dot_blocks(1, dtype, to + k / k_block_size, a + k * width, b + k * width,
                   (int)fh_min(k_block_size, k_size - k));
}

static void dot(float (*accumulators)[FH_ACCUMULATORS], aclDataType dtype, const char *a,
                const char *b, int64_t k_size, int k_block_size)
{
    WITH_FLOAT_DTYPE(dot_in, dtype, accumulators, a, b, k_size, k_block_size);
}

/* With one accumulator the lanes must run across the columns, so squares of B are transposed in
 * registers. Two squares alternate, to hide the latency of the multiply-add. */
enum { SQUARES = 2 };

/* BF16 is transposed as 32-bit pairs, which are widened afterwards. */
FH_TEMPLATE int k_steps_in_square(aclDataType dtype)
{
    return dtype == ACL_BF16 ? 2 * FLOAT_LANES : FLOAT_LANES;
}

FH_TEMPLATE void add_square(float_vector *sums, int rows, const float *a, int64_t a_pitch,
                            aclDataType dtype, const char *b, int64_t pitch, int64_t columns,
                            int k_steps)
{
    float_vector square[FLOAT_LANES];
    load_turned(square, dtype == ACL_BF16 ? ACL_FLOAT : dtype, b, pitch, columns,
                (int64_t)k_steps * width_of(dtype), SQUARES * FLOAT_LANES * pitch);
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++)
        UNROLLED
    for (int half = 0; half <= (dtype == ACL_BF16); half++, a++) {
        word_vector bits = (word_vector)square[i];
        float_vector k = (float_vector)(dtype != ACL_BF16 ? bits
                                        : half            ? bits & 0xffff0000
                                                          : bits << 16);
        UNROLLED
        for (int row = 0; row < rows; row++)
            sums[row] = multiply_add(broadcast_float(a[row * a_pitch]), k, sums[row]);
    }
}

FH_TEMPLATE void transposing_rows(int rows, aclDataType dtype, struct fh_totals totals,
                                  const float *a, int64_t a_pitch, struct fh_lines b, int k_size)
{
    const int step = k_steps_in_square(dtype);
    int64_t pitch = b.line_stride;
    for (int64_t first = 0; first < b.count; first += SQUARES * FLOAT_LANES) {
        float_vector sums[SQUARES][FH_MOST_TRANSPOSING_ROWS] = {0};
        const char *from = b.data + first * pitch;
        int k = 0;
        if (first + SQUARES * FLOAT_LANES <= b.count)
            for (; k + step <= k_size; k += step)
                UNROLLED
        for (int part = 0; part < SQUARES; part++)
            add_square(sums[part], rows, a + k, a_pitch, dtype,
                       from + part * FLOAT_LANES * pitch + k * width_of(dtype), pitch, FLOAT_LANES,
                       step);
        UNROLLED
        for (int part = 0; part < SQUARES; part++) {
            int64_t column = first + part * FLOAT_LANES;
            for (int rest = k; rest < k_size && column < b.count; rest += step)
                add_square(sums[part], rows, a + rest, a_pitch, dtype,
                           b.data + column * pitch + rest * width_of(dtype), pitch,
                           b.count - column, k_size - rest);
            UNROLLED
            for (int row = 0; row < rows; row++)
                put_floats(totals.data + row * totals.pitch + column,
                           broadcast_float(0) + sums[part][row]);
        }
    }
}

FH_TEMPLATE void transposing_in(aclDataType dtype, struct fh_totals totals, int rows,
                                const float *a, int64_t a_pitch, const struct fh_lines *b,
                                int k_size)
{
    if (rows == 1)
        transposing_rows(1, dtype, totals, a, a_pitch, *b, k_size);
    else
        transposing_rows(FH_MOST_TRANSPOSING_ROWS, dtype, totals, a, a_pitch, *b, k_size);
}

static void gemv_transposing(struct fh_totals totals, int rows, const float *a, int64_t a_pitch,
                             const struct fh_lines *b, int k_size)
{
    WITH_FLOAT_DTYPE(transposing_in, b->dtype, totals, rows, a, a_pitch, b, k_size);
}
