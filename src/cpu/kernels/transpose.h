/* Transposing kernels, one per element width. */
#pragma once

#include "cpu/kernels/vector.h"

/* Every 16-byte lane of these vectors holds a square of elements, and interleaving its rows
 * log2(side) times transposes it. */
FH_TEMPLATE void transpose_squares(vector *rows, int width)
{
    const int side = LANE_BYTES / width;
    vector zipped[LANE_BYTES];
#pragma GCC unroll 4
    for (int round = 1; round < side; round *= 2) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < side / 2; i++) {
            zipped[2 * i] = zip_low(rows[i], rows[i + side / 2], width);
            zipped[2 * i + 1] = zip_high(rows[i], rows[i + side / 2], width);
        }
#pragma GCC unroll 16
        for (int i = 0; i < side; i++)
            rows[i] = zipped[i];
    }
}

/* A block is a vector long and 16 bytes wide. It reads whole vectors if the source is far, so
 * that no line is needed twice, and otherwise writes them, which takes fewer cycles. */
FH_TEMPLATE void transpose_block(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                                 int width, bool is_far)
{
    const int side = LANE_BYTES / width;
    vector rows[LANE_BYTES];
#pragma GCC unroll 16
    for (int i = 0; i < side; i++) {
        const char *row = from + i * from_pitch;
        if (is_far)
            __builtin_prefetch((void *)((uintptr_t)row + 2 * FH_CACHE_LINE), 0, 2);
        rows[i] = is_far ? load(row) : load_lanes(row, side * from_pitch);
    }
    transpose_squares(rows, width);
#pragma GCC unroll 16
    for (int i = 0; i < side; i++)
        if (is_far)
            store_lanes(to + i * to_pitch, side * to_pitch, rows[i]);
        else
            store(to + i * to_pitch, rows[i]);
}

FH_TEMPLATE void transpose(char *to, const char *from, struct fh_transposition shape, int width,
                           bool is_far)
{
    const int64_t block_rows = (is_far ? VECTOR_BYTES : LANE_BYTES) / width;
    const int64_t block_columns = (is_far ? LANE_BYTES : VECTOR_BYTES) / width;
    if (shape.rows < block_rows || shape.columns < block_columns) {
        for (int64_t row = 0; row < shape.rows; row++)
            for (int64_t column = 0; column < shape.columns; column++)
                memcpy(to + row * shape.to_pitch + column * width,
                       from + column * shape.from_pitch + row * width, width);
        return;
    }
    /* A block at the edge steps back and repeats some elements. */
    for (int64_t c = 0; c < shape.columns; c += block_columns)
        for (int64_t r = 0; r < shape.rows; r += block_rows) {
            int64_t column = fh_min(c, shape.columns - block_columns);
            int64_t row = fh_min(r, shape.rows - block_rows);
            transpose_block(to + row * shape.to_pitch + column * width, shape.to_pitch,
                            from + column * shape.from_pitch + row * width, shape.from_pitch, width,
                            is_far);
        }
}

#define DEFINE_TRANSPOSE(name, width)                                                              \
    static void name(char *to, const char *from, const struct fh_transposition *shape)             \
    {                                                                                              \
        if (shape->is_far)                                                                         \
            transpose(to, from, *shape, width, true);                                              \
        else                                                                                       \
            transpose(to, from, *shape, width, false);                                             \
    }
DEFINE_TRANSPOSE(transpose_x8, 1)
DEFINE_TRANSPOSE(transpose_x16, 2)
DEFINE_TRANSPOSE(transpose_x32, 4)
DEFINE_TRANSPOSE(transpose_x64, 8)
DEFINE_TRANSPOSE(transpose_x128, 16)
