/* The kernel for FLOAT and a short K, where packing A and copying C would be much of the work. */
#pragma once

#include "cpu/kernels/matmul_tiles.h"

/* A's spare rows repeat its last, and are not stored. */
FH_TEMPLATE void direct_tile_of(int vectors, struct fh_epilogue epilogue, int rows, int64_t columns,
                                const struct fh_lines *a, const char *first_row, const float *b,
                                int k_size)
{
    const struct tile_shape shape = {TILE_ROWS, vectors};
    const char *starts[TILE_ROWS];
    UNROLLED
    for (int row = 0; row < TILE_ROWS; row++) {
        starts[row] = first_row + fh_min(row, rows - 1) * a->line_stride;
        /* Without this the compiler adds the parts of each address again for every k. */
        __asm__("" : "+r"(starts[row]));
    }
    struct tile tile;
    EACH_SUM(shape) tile.sums[row][part] = broadcast_float(0);
    for (int64_t k = 0, offset = 0, step = a->k_stride; k < k_size;
         k++, offset += step, b += TILE_COLUMNS) {
        float column[TILE_ROWS];
        UNROLLED
        for (int row = 0; row < TILE_ROWS; row++)
            memcpy(&column[row], starts[row] + offset, sizeof(float));
        add_k_step(&tile, shape, false, column, ACL_FLOAT, (const char *)b);
    }
    const struct fh_cells out = epilogue.out, bias = epilogue.bias;
    EACH_SUM(shape) if (row < rows)
    {
        int64_t count = part < vectors - 1 ? FLOAT_LANES : columns - part * FLOAT_LANES;
        float_vector v = tile.sums[row][part] + 0; /* as a total does, which turns -0 into 0 */
        if (bias.data)
            v = multiply_add(v, broadcast_float(epilogue.scale),
                             load_floats(ACL_FLOAT,
                                         bias.data + row * bias.row_stride + part * VECTOR_BYTES,
                                         count));
        store_floats(ACL_FLOAT, out.data + row * out.row_stride + part * VECTOR_BYTES, v, count);
    }
}

static void multiply_direct(const struct fh_epilogue *epilogue, const struct fh_lines *a,
                            const float *b_panels, int64_t columns, struct fh_k_block k_block)
{
    int64_t b_floats = fh_panel_floats(k_block, TILE_COLUMNS);
    for (int64_t row = 0; row < a->count; row += TILE_ROWS) {
        const float *b = b_panels;
        for (int64_t column = 0; column < columns; column += TILE_COLUMNS, b += b_floats) {
            struct fh_epilogue own = fh_epilogue_from(epilogue, row, column);
            WITH_TILE_VECTORS(direct_tile_of, columns - column, own,
                              (int)fh_min(TILE_ROWS, a->count - row), columns - column, a,
                              a->data + row * a->line_stride, b, k_block.k_size);
        }
    }
}
