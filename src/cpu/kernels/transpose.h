/* Transposing kernels, one per element width. */
#pragma once

#include "cpu/kernels/vector.h"

/* Writes 16 / width rows of one vector each. Every 16-byte lane holds a square of elements, and
 * interleaving its rows log2(side) times transposes it. */
FH_TEMPLATE void transpose_block(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                                 int width)
{
    const int side = LANE_BYTES / width;
    vector rows[LANE_BYTES], zipped[LANE_BYTES];
#pragma GCC unroll 16
    for (int i = 0; i < side; i++)
        rows[i] = load_lanes(from + i * from_pitch, side * from_pitch);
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
#pragma GCC unroll 16
    for (int i = 0; i < side; i++)
        store(to + i * to_pitch, rows[i]);
}

FH_TEMPLATE void transpose(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                           int64_t rows, int64_t columns, int width)
{
    const int64_t block_rows = LANE_BYTES / width, block_columns = VECTOR_BYTES / width;
    if (rows < block_rows || columns < block_columns) {
        for (int64_t column = 0; column < columns; column++)
            for (int64_t row = 0; row < rows; row++)
                memcpy(to + row * to_pitch + column * width,
                       from + column * from_pitch + row * width, width);
        return;
    }
    /* A block at the edge steps back and repeats some elements. */
    for (int64_t c = 0; c < columns; c += block_columns)
        for (int64_t r = 0; r < rows; r += block_rows) {
            int64_t column = fh_min(c, columns - block_columns);
            int64_t row = fh_min(r, rows - block_rows);
            transpose_block(to + row * to_pitch + column * width, to_pitch,
                            from + column * from_pitch + row * width, from_pitch, width);
        }
}

#define DEFINE_TRANSPOSE(name, width)                                                              \
    static void name(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,             \
                     int64_t rows, int64_t columns)                                                \
    {                                                                                              \
        transpose(to, to_pitch, from, from_pitch, rows, columns, width);                           \
    }
DEFINE_TRANSPOSE(transpose_x8, 1)
DEFINE_TRANSPOSE(transpose_x16, 2)
DEFINE_TRANSPOSE(transpose_x32, 4)
DEFINE_TRANSPOSE(transpose_x64, 8)
DEFINE_TRANSPOSE(transpose_x128, 16)
