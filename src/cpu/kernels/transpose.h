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

/* Fewer columns than a square has. Each row's store runs on into the next rows, which follow. */
FH_TEMPLATE int64_t interleave(char *to, const char *from, struct fh_transposition shape, int width)
{
    const int side = LANE_BYTES / width;
    int64_t row = 0;
    for (; row + VECTOR_BYTES / width <= shape.rows; row += VECTOR_BYTES / width) {
        vector rows[LANE_BYTES];
#pragma GCC unroll 16
        for (int i = 0; i < side; i++)
            rows[i] = load(from + fh_min(i, shape.columns - 1) * shape.from_pitch + row * width);
        transpose_squares(rows, width);
#pragma GCC unroll 64
        for (int i = 0; i < VECTOR_BYTES / width; i++, to += shape.to_pitch)
            memcpy(to, (char *)&rows[i % side] + i / side * LANE_BYTES, LANE_BYTES);
    }
    return row;
}

/* Fewer rows than a square has. Each column's load runs on, but not past the last column. */
FH_TEMPLATE int64_t deinterleave(char *to, const char *from, struct fh_transposition shape,
                                 int width)
{
    const int side = LANE_BYTES / width;
    int64_t column = 0;
    for (; (shape.columns - column - VECTOR_BYTES / width) * shape.from_pitch >= LANE_BYTES;
         column += VECTOR_BYTES / width) {
        vector rows[LANE_BYTES];
#pragma GCC unroll 16
        for (int i = 0; i < side; i++)
            rows[i] = load_lanes(from + (column + i) * shape.from_pitch, side * shape.from_pitch);
        transpose_squares(rows, width);
#pragma GCC unroll 16
        for (int i = 0; i < side; i++)
            if (i < shape.rows)
                store(to + i * shape.to_pitch + column * width, rows[i]);
    }
    return column;
}

FH_TEMPLATE void transpose_narrow(char *to, const char *from, struct fh_transposition shape,
                                  int width)
{
    int64_t first_row = 0, first_column = 0;
    /* The rest of a longer column may be another thread's to write, so no load may run into it. */
    bool has_short_columns = shape.from_pitch > 0 && shape.from_pitch <= FH_CACHE_LINE;
    if (shape.columns * width < LANE_BYTES)
        first_row = interleave(to, from, shape, width);
    else if (shape.rows * width < LANE_BYTES && has_short_columns)
        first_column = deinterleave(to, from, shape, width);
    for (int64_t row = first_row; row < shape.rows; row++)
        for (int64_t column = first_column; column < shape.columns; column++)
            memcpy(to + row * shape.to_pitch + column * width,
                   from + column * shape.from_pitch + row * width, width);
}

FH_TEMPLATE void transpose_in_blocks(char *to, const char *from, struct fh_transposition shape,
                                     int width, bool is_far)
{
    const int64_t block_rows = (is_far ? VECTOR_BYTES : LANE_BYTES) / width;
    const int64_t block_columns = (is_far ? LANE_BYTES : VECTOR_BYTES) / width;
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

FH_TEMPLATE void transpose(char *to, const char *from, struct fh_transposition shape, int width)
{
    bool can_read = shape.rows * width >= VECTOR_BYTES && shape.columns * width >= LANE_BYTES;
    bool can_write = shape.columns * width >= VECTOR_BYTES && shape.rows * width >= LANE_BYTES;
    if (can_read && (shape.is_far || !can_write))
        transpose_in_blocks(to, from, shape, width, true);
    else if (can_write)
        transpose_in_blocks(to, from, shape, width, false);
    else
        transpose_narrow(to, from, shape, width);
}

#define DEFINE_TRANSPOSE(name, width)                                                              \
    static void name(char *to, const char *from, const struct fh_transposition *shape)             \
    {                                                                                              \
        transpose(to, from, *shape, width);                                                        \
    }
DEFINE_TRANSPOSE(transpose_x8, 1)
DEFINE_TRANSPOSE(transpose_x16, 2)
DEFINE_TRANSPOSE(transpose_x32, 4)
DEFINE_TRANSPOSE(transpose_x64, 8)
DEFINE_TRANSPOSE(transpose_x128, 16)
