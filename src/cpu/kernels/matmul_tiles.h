/* The GEMM microkernel, and the GEMV kernel for a row-major B. Both broadcast each element of A
 * and multiply it by two vectors of B's columns. */
#pragma once

#include "cpu/kernels/floats_of.h"
#include "cpu/kernels/matmul.h"

enum {
    TILE_ROWS = VECTOR_REGISTERS == 32 ? 12
                : VECTOR_BYTES == 32   ? 6
                                       : 4,
    TILE_VECTORS = 2,
    TILE_COLUMNS = TILE_VECTORS * FLOAT_LANES,
};

_Static_assert(TILE_ROWS < (int)FLOAT_LANES || TILE_ROWS % FLOAT_LANES == 0,
               "packing one k may only overrun into values of k that are packed later");

struct tile {
    float_vector sums[TILE_ROWS][TILE_VECTORS];
};

#define EACH_SUM(rows)                                                                             \
    UNROLLED for (int row = 0; row < (rows); row++)                                                \
        UNROLLED for (int part = 0; part < TILE_VECTORS; part++)

FH_TEMPLATE void add_k_step(struct tile *tile, int rows, bool is_paired, const float *a,
                            aclDataType dtype, const char *b)
{
    float_vector columns[TILE_VECTORS];
    UNROLLED
    for (int part = 0; part < TILE_VECTORS; part++)
        columns[part] = load_floats(dtype, b + part * FLOAT_LANES * width_of(dtype), FLOAT_LANES);
    EACH_SUM(rows)
    {
        float_vector *sum = &tile->sums[row][part];
#ifdef HAS_BF16_PAIRS
        if (is_paired) {
            *sum = multiply_add_pairs(broadcast_float(a[row]), columns[part], *sum);
            continue;
        }
#endif
        *sum = multiply_add(broadcast_float(a[row]), columns[part], *sum);
    }
    (void)is_paired;
}

FH_TEMPLATE void add_to_totals(struct fh_totals totals, const struct tile *tile, int rows)
{
    UNROLLED
    for (int row = 0; row < rows; row++, totals.data += totals.pitch)
        UNROLLED
    for (int part = 0; part < TILE_VECTORS; part++) {
        float *total = totals.data + part * FLOAT_LANES;
        put_floats(total, (totals.is_empty ? broadcast_float(0) : floats_at(total)) +
                              tile->sums[row][part]);
    }
}

FH_TEMPLATE void prefetch_line(struct fh_prefetch *ahead)
{
    if (ahead->runs <= 0)
        return;
    fetch_soon(ahead->run, ahead->done);
    ahead->done += FH_CACHE_LINE;
    if (ahead->done >= ahead->bytes) {
        ahead->run = (const char *)((uintptr_t)ahead->run + (uintptr_t)ahead->pitch);
        ahead->done = 0;
        ahead->runs--;
    }
}

FH_TEMPLATE void add_packed_step(struct tile *tile, int rows, bool is_paired, const float *a,
                                 const float *b, int64_t next_rows)
{
    /* Prefetch the next panel of A from the shared cache, and B from the core's. */
    fetch_soon((const char *)a, next_rows);
    UNROLLED
    for (int byte = 0; byte < TILE_COLUMNS * 4; byte += FH_CACHE_LINE)
        __builtin_prefetch((const char *)b + 1024 + byte);
    add_k_step(tile, rows, is_paired, a, ACL_FLOAT, (const char *)b);
}

FH_TEMPLATE void tile_of(int rows, bool is_paired, struct fh_totals totals, const float *a_panel,
                         const float *b_panel, struct fh_k_block k_block,
                         struct fh_prefetch *shared)
{
    /* One line in this many steps is about what a core can fetch from memory. */
    enum { STEPS_PER_LINE = VECTOR_BYTES == 64 ? 2 : 4 };
    struct fh_prefetch ahead = *shared;
    int length = (int)fh_divide_up(fh_k_steps_in(k_block), k_block.accumulators);
    int64_t a_pitch = fh_accumulator_pitch(k_block, TILE_ROWS),
            b_pitch = fh_accumulator_pitch(k_block, TILE_COLUMNS);
    int64_t next_rows = fh_panel_floats(k_block, TILE_ROWS) * (int64_t)sizeof(float);
    EACH_SUM(rows) __builtin_prefetch(totals.data + row * totals.pitch + part * FLOAT_LANES, 1, 3);
    for (int accumulator = 0; accumulator < k_block.accumulators;
         accumulator++, totals.is_empty = false) {
        const float *a = a_panel + accumulator * a_pitch, *b = b_panel + accumulator * b_pitch;
        struct tile tile;
        EACH_SUM(rows) tile.sums[row][part] = broadcast_float(0);
        int left = length;
        for (; left >= STEPS_PER_LINE; left -= STEPS_PER_LINE) {
            prefetch_line(&ahead);
            UNROLLED
            for (int i = 0; i < STEPS_PER_LINE; i++, a += TILE_ROWS, b += TILE_COLUMNS)
                add_packed_step(&tile, rows, is_paired, a, b, next_rows);
        }
#pragma GCC unroll 1
        for (; left > 0; left--, a += TILE_ROWS, b += TILE_COLUMNS)
            add_packed_step(&tile, rows, is_paired, a, b, next_rows);
        add_to_totals(totals, &tile, rows);
    }
    *shared = ahead;
}

/* Calls `body` with a compile-time number of rows, which may be rounded up to TILE_ROWS. */
#define WITH_TILE_ROWS(body, rows, ...)                                                            \
    ((rows) == 1                   ? body(1, __VA_ARGS__)                                          \
     : (rows) == 2                 ? body(2, __VA_ARGS__)                                          \
     : (rows) <= 4                 ? body(4, __VA_ARGS__)                                          \
     : (rows) <= 2 * TILE_ROWS / 3 ? body(2 * TILE_ROWS / 3, __VA_ARGS__)                          \
                                   : body(TILE_ROWS, __VA_ARGS__))

static void multiply_tile(struct fh_totals totals, int rows, const float *a, const float *b,
                          struct fh_k_block k_block, struct fh_prefetch *ahead)
{
#ifdef HAS_BF16_PAIRS
    if (k_block.is_paired) {
        WITH_TILE_ROWS(tile_of, rows, true, totals, a, b, k_block, ahead);
        return;
    }
#endif
    WITH_TILE_ROWS(tile_of, rows, false, totals, a, b, k_block, ahead);
}

/* A range of k for one accumulator, across all the columns. Between bands the accumulator is
 * kept in memory. */
struct band {
    struct fh_totals totals;
    float *accumulators;
    const float *a;
    const char *b;
    int64_t columns, k_pitch, ahead;
    int k_steps;
    bool is_first, is_last;
};

FH_TEMPLATE void axpy_band_of(int rows, aclDataType dtype, struct band band)
{
    for (int64_t column = 0; column < band.columns; column += TILE_COLUMNS) {
        float *accumulators = band.accumulators + column;
        const char *b = band.b + column * width_of(dtype);
        struct tile tile;
        EACH_SUM(rows)
        tile.sums[row][part] =
            band.is_first ? broadcast_float(0)
                          : floats_at(accumulators + row * band.totals.pitch + part * FLOAT_LANES);
        for (int k = 0; k < band.k_steps; k++, b += band.k_pitch) {
            UNROLLED
            for (int byte = 0; byte < TILE_COLUMNS * width_of(dtype); byte += FH_CACHE_LINE)
                fetch_soon(b, band.ahead + byte);
            add_k_step(&tile, rows, false, band.a + k * TILE_ROWS, dtype, b);
        }
        if (band.is_last)
            add_to_totals((struct fh_totals){band.totals.data + column, band.totals.pitch,
                                             band.totals.is_empty},
                          &tile, rows);
        else
            EACH_SUM(rows)
        put_floats(accumulators + row * band.totals.pitch + part * FLOAT_LANES,
                   tile.sums[row][part]);
    }
}

FH_TEMPLATE void axpy_band_in(aclDataType dtype, int rows, const struct band *band)
{
    WITH_TILE_ROWS(axpy_band_of, rows, dtype, *band);
}

static __attribute__((noinline)) void axpy_band(aclDataType dtype, int rows,
                                                const struct band *band)
{
    WITH_FLOAT_DTYPE(axpy_band_in, dtype, rows, band);
}

static void gemv_axpy(struct fh_totals totals, float *accumulators, int rows, const float *a,
                      const struct fh_lines *b, struct fh_k_block k_block)
{
    /* A band has as many long rows of B as the prefetcher follows, or as many short ones as the
     * cache holds. */
    int most = (int)fh_max(8, 16 * FH_KIB / (b->count * b->line_stride));
    struct band band = {.columns = b->count, .k_pitch = k_block.accumulators * b->k_stride};
    for (int accumulator = 0; accumulator < k_block.accumulators && accumulator < k_block.k_size;
         accumulator++, totals.is_empty = false) {
        int length = (int)fh_divide_up(k_block.k_size - accumulator, k_block.accumulators);
        for (int done = 0; done < length; done += most) {
            band.k_steps = (int)fh_min(most, length - done);
            band.is_first = done == 0;
            band.is_last = done + band.k_steps == length;
            band.b = b->data + accumulator * b->k_stride + done * band.k_pitch;
            band.ahead = band.is_last && k_block.accumulators > 1
                             ? b->k_stride - done * band.k_pitch
                             : band.k_steps * band.k_pitch;
            for (int row = 0; row < rows; row += TILE_ROWS) {
                band.totals = (struct fh_totals){totals.data + row * totals.pitch, totals.pitch,
                                                 totals.is_empty};
                band.accumulators = accumulators + row * totals.pitch;
                band.a = a + row / TILE_ROWS * fh_panel_floats(k_block, TILE_ROWS) +
                         accumulator * fh_accumulator_pitch(k_block, TILE_ROWS) + done * TILE_ROWS;
                axpy_band(b->dtype, rows - row, &band);
            }
        }
    }
}
