/* The transforms of Winograd's minimal filtering (Lavin and Gray, 2016). See patches.h. */
#pragma once

#include "cpu/kernels/patches.h"
#include "cpu/kernels/strided_floats.h"

enum { MOST_POINTS = 6 };

/* B', G and A', by m / 2. */
struct winograd_matrices {
    float input[MOST_POINTS][MOST_POINTS], filter[MOST_POINTS][MOST_POINTS],
        output[MOST_POINTS][MOST_POINTS];
};

static const struct winograd_matrices matrices[] = {
    /* The plain sum of products. */
    {{{1}, {0, 1}, {0, 0, 1}}, {{1}, {0, 1}, {0, 0, 1}}, {{1, 1, 1}}},
    /* The points are 0, 1, -1 and infinity. */
    {{{1, 0, -1}, {0, 1, 1}, {0, -1, 1}, {0, -1, 0, 1}},
     {{1}, {0.5F, 0.5F, 0.5F}, {0.5F, -0.5F, 0.5F}, {0, 0, 1}},
     {{1, 1, 1}, {0, 1, -1, 1}}},
    /* The points are 0, 3/4, -3/4, 3/2, -3/2 and infinity, which round less than 1 and 2 do. */
    {{{81 / 64.F, 0, -45 / 16.F, 0, 1},
      {0, -27 / 16.F, -9 / 4.F, 3 / 4.F, 1},
      {0, 27 / 16.F, -9 / 4.F, -3 / 4.F, 1},
      {0, -27 / 32.F, -9 / 16.F, 3 / 2.F, 1},
      {0, 27 / 32.F, -9 / 16.F, -3 / 2.F, 1},
      {0, 81 / 64.F, 0, -45 / 16.F, 0, 1}},
     {{64 / 81.F},
      {-128 / 243.F, -32 / 81.F, -8 / 27.F},
      {-128 / 243.F, 32 / 81.F, -8 / 27.F},
      {32 / 243.F, 16 / 81.F, 8 / 27.F},
      {32 / 243.F, -16 / 81.F, 8 / 27.F},
      {0, 0, 1}},
     {{1, 1, 1, 1, 1},
      {0, 3 / 4.F, -3 / 4.F, 3 / 2.F, -3 / 2.F},
      {0, 9 / 16.F, 9 / 16.F, 9 / 4.F, 9 / 4.F},
      {0, 27 / 64.F, -27 / 64.F, 27 / 8.F, -27 / 8.F, 1}}},
};

/* The portable multiply-add is long, and there would be hundreds of copies. */
#ifdef IS_PORTABLE
static __attribute__((noinline))
#else
FH_TEMPLATE
#endif
float_vector
add_multiple(float_vector sum, float_vector v, float factor)
{
    return multiply_add(v, broadcast_float(factor), sum);
}

struct transform {
    const float (*matrix)[MOST_POINTS];
    bool is_transposed, is_result;
    int inputs, outputs;
};

/* One row of the matrix times a vector. The matrix is a constant, so its zeros leave no code. */
FH_TEMPLATE float_vector dot_row(struct transform transform, int row, const float_vector *v)
{
    float_vector sum = {0};
    bool is_first = true;
    UNROLLED
    for (int i = transform.inputs - 1; i >= 0; i--) {
        float factor =
            transform.is_transposed ? transform.matrix[i][row] : transform.matrix[row][i];
        if (factor == 0)
            continue;
        if (is_first)
            sum = v[i] * factor;
        else if (factor == 1 || factor == -1)
            sum += v[i] * factor;
        else
            sum = add_multiple(sum, v[i], factor);
        is_first = false;
    }
    return sum;
}

FH_TEMPLATE bool transform_squares(struct transform transform, struct fh_squares to,
                                   struct fh_squares from, int64_t count)
{
    float_vector probe = {0}; /* x - x is 0 unless x is infinite or NaN */
    float_vector addend = to.addend ? floats_at(to.addend) : broadcast_float(0);
    for (; count > 0; count--, to.data += to.square_step, from.data += from.square_step) {
        float_vector half_done[MOST_POINTS][MOST_POINTS], line[MOST_POINTS];
        UNROLLED
        for (int row = 0; row < transform.inputs; row++) {
            UNROLLED
            for (int i = 0; i < transform.inputs; i++)
                line[i] = floats_at(from.data + row * from.row_step + i * from.column_step);
            UNROLLED
            for (int i = 0; i < transform.outputs; i++)
                half_done[i][row] = dot_row(transform, i, line);
        }
        UNROLLED
        for (int column = 0; column < transform.outputs; column++) {
            UNROLLED
            for (int i = 0; i < transform.outputs; i++) {
                float_vector v = dot_row(transform, i, half_done[column]);
                if (transform.is_result)
                    v += addend;
                put_floats(to.data + i * to.row_step + column * to.column_step, v);
                if (transform.is_result) // NOLINTNEXTLINE(misc-redundant-expression)
                    probe = (float_vector)((word_vector)probe | (word_vector)(v - v));
            }
        }
    }
    return !is_any_set((word_vector)probe);
}

#define TRANSFORM(name, m, matrix, ...)                                                            \
    static bool name##_##m(const struct fh_squares *to, const struct fh_squares *from,             \
                           int64_t count)                                                          \
    {                                                                                              \
        return transform_squares((struct transform){matrices[(m) / 2].matrix, __VA_ARGS__}, *to,   \
                                 *from, count);                                                    \
    }
#define TRANSFORMS(m)                                                                              \
    TRANSFORM(input, m, input, false, false, (m) + 2, (m) + 2)                                     \
    TRANSFORM(filter, m, filter, false, false, 3, (m) + 2)                                         \
    TRANSFORM(output, m, output, false, true, (m) + 2, m)                                          \
    TRANSFORM(output_gradient, m, output, true, false, m, (m) + 2)                                 \
    TRANSFORM(filter_gradient, m, filter, true, true, (m) + 2, 3)

TRANSFORMS(1)
TRANSFORMS(2)
TRANSFORMS(4)
