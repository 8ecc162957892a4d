#include ISA_HEADER

#include "cpu/kernels/convolution.h"
#include "cpu/kernels/strided_floats.h"

enum { ROWS = FH_CONV_TILE_ROWS, PARTS = VECTOR_REGISTERS / 8, COLUMNS = PARTS * FLOAT_LANES };

FH_TEMPLATE bool are_adjacent(const int64_t *offsets, int width)
{
    int64_t differences = 0;
    UNROLLED
    for (int i = 1; i < FLOAT_LANES; i++)
        differences |= offsets[i] - offsets[0] - i * width;
    return differences == 0;
}

FH_TEMPLATE void pack_as(aclDataType dtype, float *panel, struct fh_listed_columns weights)
{
    int64_t stride = weights.column_stride;
    for (int column = 0; column < weights.columns; column += FLOAT_LANES) {
        const char *first = weights.data + column * stride;
        int left = weights.columns - column;
        for (int k = 0; k < weights.count;) {
            const char *from = first + weights.offsets[k];
            if (k + FLOAT_LANES > weights.count ||
                !are_adjacent(weights.offsets + k, width_of(dtype))) {
                put_floats(panel + k++ * COLUMNS + column, load_strided(dtype, from, stride, left));
                continue;
            }
            float_vector square[FLOAT_LANES];
            load_turned(square, dtype, from, stride, left, VECTOR_BYTES, FLOAT_LANES * stride);
            UNROLLED
            for (int i = 0; i < FLOAT_LANES; i++)
                put_floats(panel + k++ * COLUMNS + column, square[i]);
        }
    }
}

static void pack(float *panel, const struct fh_listed_columns *weights)
{
    WITH_FLOAT_DTYPE(pack_as, weights->dtype, panel, *weights);
}

struct tiling {
    float *accumulators;
    bool is_first;
    struct fh_windows windows;
    const float *panel;
};

#define EACH_SUM                                                                                   \
    UNROLLED for (int row = 0; row < rows; row++) UNROLLED for (int part = 0; part < parts; part++)

/* One register tile. In a depthwise tile, which is one vector wide, `own` is how many columns read
 * inputs of their own. Otherwise it is 0. */
FH_TEMPLATE void add_tile(int rows, int parts, int own, const struct tiling *tiling, int first)
{
    const char *starts[ROWS];
    float_vector sums[ROWS][PARTS];
    UNROLLED
    for (int row = 0; row < rows; row++) {
        starts[row] = tiling->windows.data + tiling->windows.rows[first + row];
        /* Without this the compiler adds the three parts of each address again for every k. */
        __asm__("" : "+r"(starts[row]));
    }
    EACH_SUM sums[row][part] = broadcast_float(0);
    const float *weights = tiling->panel;
    const int64_t *k = tiling->windows.k_offsets, *end = k + tiling->windows.k_count;
#pragma GCC unroll 2
    for (; k < end; k++, weights += COLUMNS) {
        float_vector columns[PARTS];
        UNROLLED
        for (int part = 0; part < parts; part++)
            columns[part] = floats_at(weights + part * FLOAT_LANES);
        EACH_SUM
        {
            float x;
            memcpy(&x, starts[row] + *k, sizeof x);
            sums[row][part] = multiply_add(own ? load_floats(ACL_FLOAT, starts[row] + *k, own)
                                               : broadcast_float(x),
                                           columns[part], sums[row][part]);
        }
    }
    float *accumulators = tiling->accumulators + first * COLUMNS;
    if (!tiling->is_first)
        EACH_SUM sums[row][part] += floats_at(accumulators + row * COLUMNS + part * FLOAT_LANES);
    EACH_SUM put_floats(accumulators + row * COLUMNS + part * FLOAT_LANES, sums[row][part]);
}

FH_TEMPLATE void add_tiles(int parts, int own, const struct tiling *tiling)
{
    int row = 0, count = tiling->windows.row_count;
    for (; count - row > 4; row += ROWS)
        add_tile(ROWS, parts, own, tiling, row);
    if (row < count)
        add_tile(4, parts, own, tiling, row);
}

static void add(float *accumulators, bool is_first, const struct fh_windows *windows,
                const float *panel)
{
    struct tiling tiling = {accumulators, is_first, *windows, panel};
    for (int left = windows->columns; left > 0;) {
        int parts = 1;
        if (windows->has_own_columns && left >= FLOAT_LANES)
            add_tiles(1, FLOAT_LANES, &tiling);
        else if (windows->has_own_columns)
            add_tiles(1, left, &tiling);
        else if (PARTS > 2 && left > (PARTS - 1) * FLOAT_LANES)
            add_tiles(parts = PARTS, 0, &tiling);
        else if (left > FLOAT_LANES)
            add_tiles(parts = 2, 0, &tiling);
        else
            add_tiles(1, 0, &tiling);
        left -= parts * FLOAT_LANES;
        tiling.accumulators += parts * FLOAT_LANES;
        tiling.panel += parts * FLOAT_LANES;
        tiling.windows.data += windows->has_own_columns ? VECTOR_BYTES : 0;
    }
}

FH_TEMPLATE void store_listed(aclDataType dtype, char *to, const int64_t *offsets, float_vector v,
                              int count)
{
    char elements[VECTOR_BYTES];
    store_floats(dtype, elements, v, FLOAT_LANES);
    for (int i = 0; i < count; i++)
        memcpy(to + offsets[i], elements + i * width_of(dtype), width_of(dtype));
}

/* Stores a square of rows and columns to an output whose columns are not contiguous. */
FH_TEMPLATE void store_transposed(aclDataType dtype, struct fh_listed_columns out,
                                  const float *accumulators, float_vector bias)
{
    float_vector square[FLOAT_LANES];
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++)
        square[i] = i < out.count ? floats_at(accumulators + i * COLUMNS) + bias : bias;
    transpose_floats(square);
    bool is_run = out.count >= FLOAT_LANES && are_adjacent(out.offsets, width_of(dtype));
    for (int i = 0; i < fh_min(out.columns, FLOAT_LANES); i++, out.data += out.column_stride)
        if (is_run)
            store_floats(dtype, out.data + out.offsets[0], square[i], FLOAT_LANES);
        else
            store_listed(dtype, out.data, out.offsets, square[i],
                         (int)fh_min(out.count, FLOAT_LANES));
}

FH_TEMPLATE void epilogue_as(aclDataType dtype, struct fh_listed_columns out,
                             const float *accumulators, const float *bias)
{
    for (; out.columns > 0; out.columns -= FLOAT_LANES, accumulators += FLOAT_LANES,
                            bias += FLOAT_LANES, out.data += FLOAT_LANES * out.column_stride) {
        struct fh_listed_columns rest = out;
        if (out.column_stride == width_of(dtype))
            for (int row = 0; row < out.count; row++)
                store_floats(dtype, out.data + out.offsets[row],
                             floats_at(accumulators + row * COLUMNS) + floats_at(bias),
                             out.columns);
        else
            for (; rest.count > 0; rest.count -= FLOAT_LANES, rest.offsets += FLOAT_LANES)
                store_transposed(dtype, rest, accumulators + (out.count - rest.count) * COLUMNS,
                                 floats_at(bias));
    }
}

static void epilogue(const struct fh_listed_columns *out, const float *accumulators,
                     const float *bias)
{
    WITH_FLOAT_DTYPE(epilogue_as, out->dtype, *out, accumulators, bias);
}

const struct fh_convolution_kernels OF_ISA(convolutions) = {COLUMNS, pack, add, epilogue};
