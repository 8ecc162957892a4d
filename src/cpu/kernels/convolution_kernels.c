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

/* With so few columns, most lanes of a tile would be idle. */
enum { FEW_COLUMNS = FLOAT_LANES / 4, RUNS = 8 };

/* A vector of rows that lie side by side in the input. It may overlap the run before. */
struct run {
    int first, first_new;
};

/* Lists runs that cover the rows, and returns their number. Rows that are too few for a vector make
 * it 0, unless they start or end the block: those are left in `rest`. */
static int list_runs(struct run *runs, const struct fh_windows *windows, struct fh_range *rest)
{
    const int64_t *rows = windows->rows;
    int count = 0;
    for (int row = 0, end = 1; row < windows->row_count; row = end++) {
        while (end < windows->row_count && rows[end] == rows[end - 1] + (int64_t)sizeof(float))
            end++;
        if (end - row < FLOAT_LANES) {
            if (row > 0 && end < windows->row_count)
                return 0;
            rest[row > 0] = (struct fh_range){row, end};
            continue;
        }
        for (int i = row; i < end; i += FLOAT_LANES)
            runs[count++] = (struct run){(int)fh_min(i, end - FLOAT_LANES), i};
    }
    return count;
}

/* The same sums as a tile's, for one column, with vectors along the rows. */
static void add_runs(const struct tiling *tiling, int column, const struct run *runs, int count)
{
    const char *starts[RUNS];
    float_vector sums[RUNS];
    UNROLLED
    for (int i = 0; i < RUNS; i++) {
        starts[i] = tiling->windows.data + tiling->windows.rows[runs[i < count ? i : 0].first];
        __asm__("" : "+r"(starts[i]));
        sums[i] = broadcast_float(0);
    }
    const float *weight = tiling->panel + column;
    for (const int64_t *k = tiling->windows.k_offsets, *end = k + tiling->windows.k_count; k < end;
         k++, weight += COLUMNS) {
        UNROLLED
        for (int i = 0; i < RUNS; i++)
            sums[i] =
                multiply_add((float_vector)load(starts[i] + *k), broadcast_float(*weight), sums[i]);
    }
    float lanes[RUNS][FLOAT_LANES];
    memcpy(lanes, sums, sizeof lanes);
    for (int i = 0; i < count; i++)
        for (int lane = runs[i].first_new - runs[i].first; lane < FLOAT_LANES; lane++) {
            float *sum = tiling->accumulators + (runs[i].first + lane) * COLUMNS + column;
            *sum = tiling->is_first ? lanes[i][lane] : lanes[i][lane] + *sum;
        }
}

/* False if the rows do not lie side by side. */
static __attribute__((noinline)) bool add_along_rows(const struct tiling *tiling)
{
    struct run runs[2 * FH_CONV_MOST_ROWS / FLOAT_LANES];
    struct fh_range rest[2] = {{0, 0}, {0, 0}};
    int count = list_runs(runs, &tiling->windows, rest);
    if (count == 0)
        return false;
    for (int i = 0; i < count; i += RUNS)
        for (int column = 0; column < tiling->windows.columns; column++)
            add_runs(tiling, column, runs + i, (int)fh_min(RUNS, count - i));
    for (int side = 0; side < 2; side++)
        for (int64_t row = rest[side].begin; row < rest[side].end; row++)
            add_tile(1, 1, 0, tiling, (int)row);
    return true;
}

static void add(float *accumulators, bool is_first, const struct fh_windows *windows,
                const float *panel)
{
    struct tiling tiling = {accumulators, is_first, *windows, panel};
    if (windows->columns <= FEW_COLUMNS && !windows->has_own_columns && add_along_rows(&tiling))
        return;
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
