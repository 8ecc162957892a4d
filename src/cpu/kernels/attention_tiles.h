/* What the kernels of attention and of its gradient share. */
#pragma once

#include "cpu/kernels/attention.h"
#include "cpu/kernels/floats_of.h"
#include "cpu/kernels/matmul.h"
#include "math/inline_math.h"
#include "math/number.h"

enum {
    KEYS = FH_ATTENTION_KEYS,
    ROWS = VECTOR_BYTES == 16 && VECTOR_REGISTERS == 16 ? 3 : 6,
    VECTORS = VECTOR_REGISTERS == 32 ? 4 : 2,
    /* Few rows need a wider tile, to hide the latency of a multiply-add. */
    FEW_ROWS = ROWS / 2,
    MOST_VECTORS = 4,
};

void OF_ISA(differentiate)(const struct fh_attention_block *job,
                           const struct fh_attention_totals *totals, float *scratch);
void OF_ISA(store_totals)(aclDataType dtype, char *to, int64_t stride, const float *totals,
                          int count, float scale);

struct tile {
    float *totals;
    const float *a, *b;
    int64_t pitch;           /* of both the totals and B, which is a whole number of vectors */
    int64_t a_pitch, a_step; /* from one row to the next, and along a row */
    int k_size;
    bool is_empty;
};

#define EACH_SUM(rows, vectors)                                                                    \
    UNROLLED for (int row = 0; row < (rows); row++)                                                \
        UNROLLED for (int part = 0; part < (vectors); part++)

FH_TEMPLATE void multiply_of(int rows, int vectors, struct tile tile)
{
    float_vector sums[ROWS][MOST_VECTORS];
    EACH_SUM(rows, vectors)
    sums[row][part] = tile.is_empty
                          ? broadcast_float(0)
                          : floats_at(tile.totals + row * tile.pitch + part * FLOAT_LANES);
    for (int k = 0; k < tile.k_size; k++, tile.a += tile.a_step, tile.b += tile.pitch)
        EACH_SUM(rows, vectors)
    sums[row][part] = tile_multiply_add(broadcast_float(tile.a[row * tile.a_pitch]),
                                        floats_at(tile.b + part * FLOAT_LANES), sums[row][part]);
    EACH_SUM(rows, vectors)
    put_floats(tile.totals + row * tile.pitch + part * FLOAT_LANES, sums[row][part]);
}

FH_TEMPLATE void multiply_columns(int rows, int vectors, struct tile tile)
{
    for (; rows >= ROWS;
         rows -= ROWS, tile.totals += ROWS * tile.pitch, tile.a += ROWS * tile.a_pitch)
        multiply_of(ROWS, vectors, tile);
    UNROLLED
    for (int constant = 1; constant < ROWS; constant++)
        if (rows == constant)
            multiply_of(constant, vectors, tile);
}

/* totals += A B, for as many columns as the pitch. */
static __attribute__((noinline)) void multiply(int rows, const struct tile *whole)
{
    struct tile tile = *whole;
    int64_t rest = tile.pitch / FLOAT_LANES;
    for (; VECTORS < MOST_VECTORS && rows <= FEW_ROWS && rest >= MOST_VECTORS;
         rest -= MOST_VECTORS) {
        UNROLLED
        for (int constant = 1; constant <= FEW_ROWS; constant++)
            if (rows == constant)
                multiply_of(constant, MOST_VECTORS, tile);
        tile.totals += MOST_VECTORS * FLOAT_LANES;
        tile.b += MOST_VECTORS * FLOAT_LANES;
    }
    for (; rest > 0; rest -= VECTORS) {
        UNROLLED
        for (int constant = 1; constant <= VECTORS; constant++)
            if (fh_min(rest, VECTORS) == constant)
                multiply_columns(rows, constant, tile);
        tile.totals += VECTORS * FLOAT_LANES;
        tile.b += VECTORS * FLOAT_LANES;
    }
}

/* Zeros fill the row up to `length`. */
FH_TEMPLATE void widen_row(aclDataType dtype, float *to, const char *from, int64_t count,
                           int64_t length)
{
    int64_t i = 0;
    for (; i + FLOAT_LANES <= count; i += FLOAT_LANES)
        put_floats(to + i, load_floats(dtype, from + i * width_of(dtype), FLOAT_LANES));
    for (; i < length; i += FLOAT_LANES)
        put_floats(to + i, load_floats(dtype, from + i * width_of(dtype), count - i));
}

FH_TEMPLATE void fetch_lines(const char *const *rows, int byte)
{
    for (int i = 0; rows && byte % FH_CACHE_LINE == 0 && i < FLOAT_LANES; i++)
        fetch_soon(rows[i], byte);
}

/* Up to a vector's lanes of `count` keys become columns of rows that are KEYS long. Meanwhile it
 * prefetches as many other keys, if `later` is not NULL. */
FH_TEMPLATE void transpose_keys(aclDataType dtype, float *to, const char *from, int64_t pitch,
                                int count, int size, const char *const *later)
{
    const int width = width_of(dtype);
    int k = 0;
    /* Two BF16 move as one FLOAT, which halves the shuffles. */
    for (; dtype == ACL_BF16 && count >= FLOAT_LANES && size - k >= 2 * FLOAT_LANES;
         k += 2 * FLOAT_LANES, from += VECTOR_BYTES) {
        float_vector square[FLOAT_LANES];
        fetch_lines(later, k * width);
        load_turned(square, ACL_FLOAT, from, pitch, FLOAT_LANES, VECTOR_BYTES, 0);
        UNROLLED
        for (int i = 0; i < FLOAT_LANES; i++) {
            put_floats(to + (k + 2 * i) * KEYS, (float_vector)((word_vector)square[i] << 16));
            put_floats(to + (k + 2 * i + 1) * KEYS,
                       (float_vector)((word_vector)square[i] & 0xffff0000));
        }
    }
    for (; k < size; k += FLOAT_LANES, from += FLOAT_LANES * width) {
        float_vector square[FLOAT_LANES];
        fetch_lines(later, k * width);
        if (count >= FLOAT_LANES && size - k >= FLOAT_LANES)
            load_turned(square, dtype, from, pitch, FLOAT_LANES, VECTOR_BYTES, 0);
        else
            load_turned(square, dtype, from, pitch, count, (size - k) * width, 0);
        UNROLLED
        for (int i = 0; i < FLOAT_LANES; i++)
            put_floats(to + (k + i) * KEYS, square[i]);
    }
}

/* A block's part of a row of a mask, with zeros from the key `end` on. */
FH_TEMPLATE void read_mask(char *to, const char *row, int64_t first, int64_t end)
{
    if (end - first >= KEYS) {
        memcpy(to, row + first, KEYS);
    } else {
        memset(to, 0, KEYS);
        memcpy(to, row + first, (size_t)fh_max(end - first, 0));
    }
}

/* Finds what a row adds to each score of a block: its bias, or -inf for a hidden key. Returns
 * false if every key is hidden. */
static inline bool find_offsets(float *offsets, const struct fh_attention_block *job,
                                const struct fh_attention_row *row, int64_t first)
{
    int begin = (int)fh_min(fh_max(row->keys.begin - first, 0), KEYS),
        end = (int)fh_max(fh_min(row->keys.end - first, KEYS), 0);
    if (begin >= end) {
        for (int i = 0; i < KEYS; i++)
            offsets[i] = -INFINITY;
        return false;
    }
    if (row->bias) {
        WITH_FLOAT_DTYPE(widen_row, job->bias_dtype, offsets,
                         row->bias + first * width_of(job->bias_dtype), end, KEYS);
        for (int i = 0; i < KEYS; i += FLOAT_LANES)
            put_floats(offsets + i, floats_at(offsets + i) * job->bias_scale);
    } else {
        memset(offsets, 0, KEYS * sizeof *offsets);
    }
    for (int i = 0; i < begin; i++)
        offsets[i] = -INFINITY;
    for (int i = end; i < KEYS; i++)
        offsets[i] = -INFINITY;
    if (row->mask) {
        char hidden[KEYS];
        read_mask(hidden, row->mask, first, first + end);
        for (int i = 0; i < KEYS; i++)
            offsets[i] = hidden[i] ? -INFINITY : offsets[i];
    }
    int seen = 0;
    for (int i = 0; i < KEYS; i++)
        seen |= offsets[i] != -INFINITY;
    return seen;
}

/* exp(x) for x <= 0. Below -87 it would be subnormal, which is slow and negligible beside 1. */
FH_TEMPLATE float decay(float x)
{
    return x < -87 ? 0 : fh_lifted_exp(x) * (1 / FH_LIFT);
}

/* It changes the sums. */
FH_TEMPLATE float sum_of_accumulators(float *sums)
{
    for (int half = FH_ACCUMULATORS / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            sums[i] += sums[i + half];
    return sums[0];
}

FH_TEMPLATE void store_scaled(aclDataType dtype, char *out, int64_t stride, const float *totals,
                              int count, float scale)
{
    for (int i = 0; i < count; i += FLOAT_LANES) {
        /* Adding 0 hides whether a block that the row does not see was skipped. */
        float_vector v = floats_at(totals + i) * scale + 0;
        char *to = out + i * stride;
        if (stride == width_of(dtype))
            store_floats(dtype, to, v, count - i);
        else
            for (int lane = 0; lane < fh_min(FLOAT_LANES, count - i); lane++)
                fh_store_number(dtype, to + lane * stride, fh_single_number(v[lane]));
    }
}

static inline struct fh_range keys_seen_by(const struct fh_attention_block *job)
{
    struct fh_range seen = {job->key_count, 0};
    for (const struct fh_attention_row *row = job->rows; row < job->rows + job->row_count; row++)
        seen =
            (struct fh_range){fh_min(seen.begin, row->keys.begin), fh_max(seen.end, row->keys.end)};
    return seen;
}
