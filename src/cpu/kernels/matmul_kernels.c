/* The table of matmul kernels, the epilogue, and the kernels for integers and doubles. */
#include ISA_HEADER

#include "cpu/kernels/matmul_direct.h"
#include "cpu/kernels/matmul_gemv.h"
#include "cpu/kernels/matmul_pack.h"
#include "cpu/kernels/matmul_tiles.h"
#include "math/number.h"

static bool has_rows_of_floats(const struct fh_cells *cells)
{
    return fh_dtype_in(cells->dtype, FH_FLT) && cells->column_stride == width_of(cells->dtype);
}

static __attribute__((noinline)) float_vector gather_cells(const struct fh_cells *cells,
                                                           const char *from, int64_t count)
{
    float_vector v = broadcast_float(0);
    for (int i = 0; i < fh_min(count, FLOAT_LANES); i++)
        v[i] = fh_load_number(cells->dtype, from + i * cells->column_stride).single;
    return v;
}

static __attribute__((noinline)) void scatter_cells(const struct fh_cells *cells, char *to,
                                                    float_vector v, int64_t count)
{
    for (int i = 0; i < fh_min(count, FLOAT_LANES); i++)
        fh_store_number(cells->dtype, to + i * cells->column_stride, fh_single_number(v[i]));
}

/* With `has_rows`, both C and any bias are contiguous rows of `dtype`. */
FH_TEMPLATE void epilogue_as(aclDataType dtype, bool has_rows, struct fh_epilogue epilogue,
                             struct fh_totals totals, int64_t rows, int64_t columns)
{
    const struct fh_cells out = epilogue.out, bias = epilogue.bias;
    bool writes_rows = has_rows || has_rows_of_floats(&out),
         reads_rows = has_rows || has_rows_of_floats(&bias);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column += FLOAT_LANES) {
            float_vector v = floats_at(totals.data + row * totals.pitch + column);
            char *to = out.data + row * out.row_stride + column * out.column_stride;
            if (bias.data) {
                const char *from = bias.data + row * bias.row_stride + column * bias.column_stride;
                v = multiply_add(
                    v, broadcast_float(epilogue.scale),
                    reads_rows ? load_floats(has_rows ? dtype : bias.dtype, from, columns - column)
                               : gather_cells(&epilogue.bias, from, columns - column));
            }
            if (writes_rows)
                store_floats(dtype, to, v, columns - column);
            else
                scatter_cells(&epilogue.out, to, v, columns - column);
        }
}

static void apply_epilogue(const struct fh_epilogue *epilogue, struct fh_totals totals,
                           int64_t rows, int64_t columns)
{
    const struct fh_cells *out = &epilogue->out, *bias = &epilogue->bias;
    if (has_rows_of_floats(out) &&
        (!bias->data || (bias->dtype == out->dtype && has_rows_of_floats(bias))))
        WITH_FLOAT_DTYPE(epilogue_as, out->dtype, true, *epilogue, totals, rows, columns);
    else
        epilogue_as(out->dtype, false, *epilogue, totals, rows, columns);
}

FH_TEMPLATE float cell_at(aclDataType dtype, const struct fh_cells *cells, int64_t row,
                          int64_t column)
{
    return fh_load_number(dtype,
                          cells->data + row * cells->row_stride + column * cells->column_stride)
        .single;
}

FH_TEMPLATE void multiply_tiny_as(aclDataType dtype, struct fh_tiny_batch own)
{
    struct fh_cells *out = &own.epilogue.out, *bias = &own.epilogue.bias;
    for (int64_t i = 0; i < own.count; i++) {
        for (int64_t row = 0; row < own.rows; row++)
            for (int64_t column = 0; column < own.columns; column++) {
                float sum = 0;
                for (int64_t k = 0; k < own.k_size; k++)
                    sum = fmaf(cell_at(dtype, &own.a, row, k), cell_at(dtype, &own.b, k, column),
                               sum);
                sum += 0; /* as a total does, which turns -0 into 0 */
                if (bias->data)
                    sum = fmaf(sum, own.epilogue.scale, cell_at(dtype, bias, row, column));
                fh_store_number(dtype,
                                out->data + row * out->row_stride + column * out->column_stride,
                                fh_single_number(sum));
            }
        own.a.data += own.a_pitch;
        own.b.data += own.b_pitch;
        out->data += own.out_pitch;
        if (bias->data)
            bias->data += own.bias_pitch;
    }
}

static void multiply_tiny(const struct fh_tiny_batch *batch)
{
    WITH_FLOAT_DTYPE(multiply_tiny_as, batch->a.dtype, *batch);
}

/* The compiler keeps the sums in registers and vectorises the columns. */
#define DEFINE_DENSE(name, T, fused)                                                               \
    static void name(void *totals, const void *a_rows, const void *b_rows, int rows, int columns,  \
                     int k_size)                                                                   \
    {                                                                                              \
        enum { COLUMNS = 2 * VECTOR_BYTES / sizeof(T) };                                           \
        typedef T line[FH_DENSE_SIDE];                                                             \
        const line *a = a_rows, *b = b_rows;                                                       \
        for (int first = 0; first < columns; first += COLUMNS)                                     \
            for (int top = 0; top < rows; top += FH_DENSE_ROWS) {                                  \
                line *c = (line *)totals + top;                                                    \
                T sums[FH_DENSE_ROWS][COLUMNS];                                                    \
                UNROLLED for (int row = 0; row < FH_DENSE_ROWS; row++)                             \
                    memcpy(sums[row], &c[row][first], sizeof sums[row]);                           \
                for (int k = 0; k < k_size; k++)                                                   \
                    UNROLLED for (int row = 0; row < FH_DENSE_ROWS; row++)                         \
                        INDEPENDENT for (int i = 0; i < COLUMNS; i++) sums[row][i] =               \
                            fused(a[top + row][k], b[k][first + i], sums[row][i]);                 \
                UNROLLED for (int row = 0; row < FH_DENSE_ROWS; row++)                             \
                    memcpy(&c[row][first], sums[row], sizeof sums[row]);                           \
            }                                                                                      \
    }
#define WRAPPING(a, b, c) ((a) * (b) + (c))
DEFINE_DENSE(dense_i32, uint32_t, WRAPPING)
DEFINE_DENSE(dense_i64, uint64_t, WRAPPING)
DEFINE_DENSE(dense_f64, double, fma)

const struct fh_matmul_kernels OF_ISA(matmul) = {
    .tile_rows = TILE_ROWS,
    .tile_columns = TILE_COLUMNS,
#ifdef HAS_BF16_PAIRS
    .has_pairs = true,
#endif
    .pack = pack,
    .widen_weights = widen_weights,
    .widen_weight_rows = widen_weight_rows,
    .microkernel = multiply_tile,
    .gemv_axpy = gemv_axpy,
    .gemv_dot = gemv_dot,
    .gemv_transposing = gemv_transposing,
    .apply_epilogue = apply_epilogue,
    .multiply_tiny = multiply_tiny,
    .multiply_direct = multiply_direct,
    .dot = dot,
    .dense = {dense_i32, dense_i64, dense_f64},
};
