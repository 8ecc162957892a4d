/* A few rows against columns that lie along the sum, which are read once, where they are. The lanes
 * of a vector are the chains. */
#pragma once

#include <stdalign.h>

#include "base/invariant.h"
#include "cpu/kernels/matmul_dequantise.h"

enum {
    CHAIN_VECTORS = FH_CHAINS / FLOAT_LANES,
    DOT_COLUMNS = VECTOR_BYTES == 64                             ? 4
                  : VECTOR_BYTES == 32 || VECTOR_REGISTERS == 32 ? 2
                                                                 : 1,
    DOT_ROWS = VECTOR_BYTES == 64 ? 6 : 3,
    /* Between the columns of a pass, so that each goes on into its neighbour as one stream. */
    DOT_GAP = FLOAT_LANES / DOT_COLUMNS,
};

/* The chains of one section of one row, for as many columns as a vector has lanes. */
struct chains {
    alignas(FH_CACHE_LINE) float of_column[FLOAT_LANES][FH_CHAINS];
};

struct dots {
    struct chains *chains; /* for each row */
    int column;
    const float *left;
    int64_t left_pitch;
    const char *right[DOT_COLUMNS];
    int depth;
    /* From each column to memory that is wanted soon, and how that moves with each step. */
    int64_t ahead, ahead_step;
    /* Of quantised columns, whose section may start in the middle of a piece. */
    float (*scales)[SECTION_SCALES];
    bool starts_midway;
};

FH_TEMPLATE void add_dot_terms(float_vector sums[DOT_ROWS][DOT_COLUMNS][CHAIN_VECTORS], int rows,
                               aclDataType dtype, const struct dots *dots, int term, int count)
{
    UNROLLED
    for (int part = 0; part < CHAIN_VECTORS; part++, term += FLOAT_LANES, count -= FLOAT_LANES) {
        float_vector columns[DOT_COLUMNS];
        UNROLLED
        for (int column = 0; column < DOT_COLUMNS; column++)
            columns[column] =
                load_floats(dtype, dots->right[column] + (int64_t)term * width_of(dtype), count);
        UNROLLED
        for (int row = 0; row < rows; row++) {
            float_vector left = floats_at(dots->left + row * dots->left_pitch + term);
            UNROLLED
            for (int column = 0; column < DOT_COLUMNS; column++)
                sums[row][column][part] =
                    multiply_add(left, columns[column], sums[row][column][part]);
        }
    }
}

#define EACH_CHAIN_VECTOR(rows)                                                                    \
    UNROLLED for (int row = 0; row < (rows); row++)                                                \
        UNROLLED for (int column = 0; column < DOT_COLUMNS; column++)                              \
            UNROLLED for (int part = 0; part < CHAIN_VECTORS; part++)

FH_TEMPLATE void dot_section_of(int rows, aclDataType dtype, struct dots dots)
{
    const int step = FH_CACHE_LINE / width_of(dtype);
    float_vector sums[DOT_ROWS][DOT_COLUMNS][CHAIN_VECTORS];
    EACH_CHAIN_VECTOR(rows) sums[row][column][part] = broadcast_float(0);
    int term = 0;
    for (; term + step <= dots.depth; term += step, dots.ahead += dots.ahead_step) {
        UNROLLED
        for (int column = 0; column < DOT_COLUMNS; column++)
            fetch_soon(dots.right[column], dots.ahead);
        UNROLLED
        for (int done = 0; done < step; done += FH_CHAINS)
            add_dot_terms(sums, rows, dtype, &dots, term + done, FH_CHAINS);
    }
    for (; term < dots.depth; term += FH_CHAINS)
        add_dot_terms(sums, rows, dtype, &dots, term, dots.depth - term);
    EACH_CHAIN_VECTOR(rows)
    put_floats(dots.chains[row].of_column[dots.column + column * DOT_GAP] + part * FLOAT_LANES,
               sums[row][column][part]);
}

FH_TEMPLATE void dot_section_in(aclDataType dtype, int rows, const struct dots *dots)
{
    UNROLLED
    for (int constant = 1; constant <= DOT_ROWS; constant++)
        if (rows == constant)
            dot_section_of(constant, dtype, *dots);
}

static __attribute__((noinline)) void dot_section(aclDataType dtype, int rows,
                                                  const struct dots *dots)
{
    WITH_FLOAT_DTYPE(dot_section_in, dtype, rows, dots);
}

FH_TEMPLATE void add_weight_terms(float_vector sums[DOT_ROWS][DOT_COLUMNS][CHAIN_VECTORS], int rows,
                                  aclDataType dtype, const struct dots *dots, int64_t term,
                                  int64_t piece, int count)
{
    UNROLLED
    for (int i = 0; i < count / FLOAT_LANES; i++) {
        float_vector columns[DOT_COLUMNS];
        UNROLLED
        for (int column = 0; column < DOT_COLUMNS; column++)
            columns[column] = load_weights(dtype,
                                           dots->right[column] + weight_bytes(dtype, term) +
                                               weight_bytes(dtype, i * FLOAT_LANES),
                                           dots->scales[column][piece]);
        UNROLLED
        for (int row = 0; row < rows; row++) {
            float_vector left = in_weight_order(
                dtype, floats_at(dots->left + row * dots->left_pitch + term + i * FLOAT_LANES));
            UNROLLED
            for (int column = 0; column < DOT_COLUMNS; column++) {
                float_vector *sum = &sums[row][column][i % CHAIN_VECTORS];
                *sum = multiply_add(left, columns[column], *sum);
            }
        }
    }
}

FH_TEMPLATE void dot_weights_of(int rows, aclDataType dtype, struct dots dots)
{
    float_vector sums[DOT_ROWS][DOT_COLUMNS][CHAIN_VECTORS];
    EACH_CHAIN_VECTOR(rows) sums[row][column][part] = broadcast_float(0);
    int64_t term = 0, piece = 0;
    if (dots.starts_midway) {
        add_weight_terms(sums, rows, dtype, &dots, term, piece++, FH_CHAINS);
        term += FH_CHAINS;
    }
    for (; term + FH_PIECE <= dots.depth; term += FH_PIECE, piece++) {
        UNROLLED
        for (int column = 0; column < DOT_COLUMNS; column++)
            fetch_soon(dots.right[column], weight_bytes(dtype, term) + dots.ahead);
        add_weight_terms(sums, rows, dtype, &dots, term, piece, FH_PIECE);
    }
    if (term < dots.depth)
        add_weight_terms(sums, rows, dtype, &dots, term, piece, FH_CHAINS);
    EACH_CHAIN_VECTOR(rows)
    put_floats(dots.chains[row].of_column[dots.column + column * DOT_GAP] + part * FLOAT_LANES,
               in_term_order(dtype, sums[row][column][part]));
}

static __attribute__((noinline)) void dot_weights(aclDataType dtype, int rows,
                                                  const struct dots *dots)
{
    UNROLLED
    for (int constant = 1; constant <= DOT_ROWS; constant++)
        if (rows == constant && dtype == ACL_INT4)
            dot_weights_of(constant, ACL_INT4, *dots);
        else if (rows == constant)
            dot_weights_of(constant, ACL_INT8, *dots);
}

static void add_chains(float *totals, bool is_empty, const struct chains *chains)
{
    float_vector total = is_empty ? broadcast_float(0) : floats_at(totals), square[FLOAT_LANES];
    for (int part = 0; part < CHAIN_VECTORS; part++) {
        UNROLLED
        for (int column = 0; column < FLOAT_LANES; column++)
            square[column] = floats_at(chains->of_column[column] + part * FLOAT_LANES);
        transpose_floats(square);
        UNROLLED
        for (int chain = 0; chain < FLOAT_LANES; chain++)
            total += square[chain];
    }
    put_floats(totals, total);
}

/* More rows than the registers hold take several passes, each of which fetches its share of the
 * next columns. Columns past the last repeat it. */
static void dot(struct fh_totals totals, int rows, const float *left, int64_t left_pitch,
                const struct fh_lines *right, int depth, int section_depth)
{
    struct chains chains[FH_MOST_DOT_ROWS];
    int sections = (int)fh_divide_up(depth, section_depth),
        passes = (int)fh_divide_up(rows, DOT_ROWS);
    int each = (int)fh_divide_up(rows, passes);
    FH_ASSERT(sections * rows <= FH_MOST_DOT_ROWS);
    float scales[DOT_COLUMNS][SECTION_SCALES];
    struct dots dots = {.left_pitch = left_pitch,
                        .ahead_step = fh_divide_up(FH_CACHE_LINE, passes),
                        .scales = scales};
    /* A short column ends before its stream has got going, so it fetches the next set's. */
    int64_t ahead = right->line_stride <= 2 * FH_KIB ? FLOAT_LANES * right->line_stride : FH_KIB;
    int64_t pass_bytes = fh_bytes_along(right, section_depth) / passes;
    for (int64_t first = 0; first < right->count; first += FLOAT_LANES) {
        for (dots.column = 0; dots.column < DOT_GAP; dots.column++)
            for (int section = 0, done = 0; section < sections; section++, done += section_depth) {
                dots.depth = (int)fh_min(section_depth, depth - done);
                dots.starts_midway = (right->scales.first_term + done) & FH_CHAINS;
                for (int i = 0; i < DOT_COLUMNS; i++) {
                    int64_t line = fh_min(first + dots.column + i * DOT_GAP, right->count - 1);
                    dots.right[i] =
                        right->data + fh_bytes_along(right, done) + line * right->line_stride;
                    if (right->scales.data)
                        load_scales(scales[i], right, line, done, dots.depth);
                }
                int next = dots.column + 1 < DOT_GAP ? 1 : FLOAT_LANES - dots.column;
                dots.ahead = passes == 1 ? ahead : next * right->line_stride;
                for (int row = 0; row < rows; row += each, dots.ahead += pass_bytes) {
                    dots.chains = &chains[section * rows + row];
                    dots.left = left + row * left_pitch + done;
                    (right->scales.data ? dot_weights : dot_section)(
                        right->dtype, (int)fh_min(each, rows - row), &dots);
                }
            }
        for (int section = 0; section < sections; section++)
            for (int row = 0; row < rows; row++)
                add_chains(totals.data + row * totals.pitch + first,
                           totals.is_empty && section == 0, &chains[section * rows + row]);
    }
}

/* A sum of one chain has its lanes across the columns, so squares of them turn in the registers.
 * Two take turns, since each multiply-add waits for the last. */
enum { TURNED_SQUARES = 2 };

/* BF16 turns in pairs, which then widen where they are. */
FH_TEMPLATE int terms_in_square(aclDataType dtype)
{
    return dtype == ACL_BF16 ? 2 * FLOAT_LANES : FLOAT_LANES;
}

FH_TEMPLATE void add_square(float_vector *sums, int rows, const float *left, int64_t left_pitch,
                            aclDataType dtype, const char *right, int64_t pitch, int64_t columns,
                            int terms)
{
    float_vector square[FLOAT_LANES];
    load_turned(square, dtype == ACL_BF16 ? ACL_FLOAT : dtype, right, pitch, columns,
                (int64_t)terms * width_of(dtype), TURNED_SQUARES * FLOAT_LANES * pitch);
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++)
        UNROLLED
    for (int half = 0; half <= (dtype == ACL_BF16); half++, left++) {
        word_vector bits = (word_vector)square[i];
        float_vector term = (float_vector)(dtype != ACL_BF16 ? bits
                                           : half            ? bits & 0xffff0000
                                                             : bits << 16);
        UNROLLED
        for (int row = 0; row < rows; row++)
            sums[row] = multiply_add(broadcast_float(left[row * left_pitch]), term, sums[row]);
    }
}

FH_TEMPLATE void turn_rows(int rows, aclDataType dtype, struct fh_totals totals, const float *left,
                           int64_t left_pitch, struct fh_lines right, int depth)
{
    const int step = terms_in_square(dtype);
    int64_t pitch = right.line_stride;
    for (int64_t first = 0; first < right.count; first += TURNED_SQUARES * FLOAT_LANES) {
        float_vector sums[TURNED_SQUARES][FH_MOST_TURNED_ROWS] = {0};
        const char *from = right.data + first * pitch;
        int term = 0;
        if (first + TURNED_SQUARES * FLOAT_LANES <= right.count)
            for (; term + step <= depth; term += step)
                UNROLLED
        for (int part = 0; part < TURNED_SQUARES; part++)
            add_square(sums[part], rows, left + term, left_pitch, dtype,
                       from + part * FLOAT_LANES * pitch + term * width_of(dtype), pitch,
                       FLOAT_LANES, step);
        UNROLLED
        for (int part = 0; part < TURNED_SQUARES; part++) {
            int64_t column = first + part * FLOAT_LANES;
            for (int rest = term; rest < depth && column < right.count; rest += step)
                add_square(sums[part], rows, left + rest, left_pitch, dtype,
                           right.data + column * pitch + rest * width_of(dtype), pitch,
                           right.count - column, depth - rest);
            UNROLLED
            for (int row = 0; row < rows; row++)
                put_floats(totals.data + row * totals.pitch + column,
                           broadcast_float(0) + sums[part][row]);
        }
    }
}

FH_TEMPLATE void turn_in(aclDataType dtype, struct fh_totals totals, int rows, const float *left,
                         int64_t left_pitch, const struct fh_lines *right, int depth)
{
    if (rows == 1)
        turn_rows(1, dtype, totals, left, left_pitch, *right, depth);
    else
        turn_rows(FH_MOST_TURNED_ROWS, dtype, totals, left, left_pitch, *right, depth);
}

static void turn(struct fh_totals totals, int rows, const float *left, int64_t left_pitch,
                 const struct fh_lines *right, int depth)
{
    WITH_FLOAT_DTYPE(turn_in, right->dtype, totals, rows, left, left_pitch, right, depth);
}
