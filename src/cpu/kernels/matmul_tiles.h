/* The GEMM microkernel, and the GEMV kernel for a row-major B. Both broadcast each element of A
 * and multiply it by a few vectors of B's columns. */
#pragma once

#include "cpu/kernels/floats_of.h"
#include "cpu/kernels/matmul.h"

/* Some Xeons load only one 64-byte vector in a cycle, so a tile needs two multiply-adds for each
 * load. One of 12 rows by 2 vectors has too few. */
enum {
    TILE_ROWS = VECTOR_BYTES >= 32       ? 6
                : VECTOR_REGISTERS == 32 ? 12
                                         : 4,
    TILE_VECTORS = VECTOR_BYTES == 64 ? 4 : 2,
    TILE_COLUMNS = TILE_VECTORS * FLOAT_LANES,
};

_Static_assert(TILE_ROWS < (int)FLOAT_LANES || TILE_ROWS % FLOAT_LANES == 0,
               "packing one k may only overrun into values of k that are packed later");

struct tile {
    float_vector sums[TILE_ROWS][TILE_VECTORS];
};

/* The part of a tile that is in use. */
struct tile_shape {
    int rows, vectors;
};

#define EACH_SUM(shape)                                                                            \
    UNROLLED for (int row = 0; row < (shape).rows; row++)                                          \
        UNROLLED for (int part = 0; part < (shape).vectors; part++)

FH_TEMPLATE void add_k_step(struct tile *tile, struct tile_shape shape, bool is_paired,
                            const float *a, aclDataType dtype, const char *b)
{
    float_vector columns[TILE_VECTORS];
    UNROLLED
    for (int part = 0; part < shape.vectors; part++)
        columns[part] = load_floats(dtype, b + part * FLOAT_LANES * width_of(dtype), FLOAT_LANES);
    EACH_SUM(shape)
    {
        float_vector *sum = &tile->sums[row][part];
#ifdef HAS_BF16_PAIRS
        if (is_paired) {
            *sum = multiply_add_pairs(broadcast_float(a[row]), columns[part], *sum);
            continue;
        }
#endif
        *sum = tile_multiply_add(broadcast_float(a[row]), columns[part], *sum);
    }
    (void)is_paired;
}

FH_TEMPLATE void add_to_totals(struct fh_totals totals, const struct tile *tile,
                               struct tile_shape shape)
{
    EACH_SUM(shape)
    {
        float *total = totals.data + row * totals.pitch + part * FLOAT_LANES;
        put_floats(total, (totals.is_empty ? broadcast_float(0) : floats_at(total)) +
                              tile->sums[row][part]);
    }
}

/* The first of the list that has anything left, or else the last. */
FH_TEMPLATE struct fh_prefetch *most_urgent(struct fh_prefetch *list)
{
    return &list[list[FH_PREFETCH_C].runs > 0   ? FH_PREFETCH_C
                 : list[FH_PREFETCH_A].runs > 0 ? FH_PREFETCH_A
                                                : FH_PREFETCH_B];
}

/* `ahead` is the copy in registers of the list's most urgent. */
FH_TEMPLATE void prefetch_line(struct fh_prefetch *ahead, struct fh_prefetch *list)
{
    if (ahead->runs <= 0)
        return;
    fetch_soon(ahead->run, ahead->done);
    ahead->done += FH_CACHE_LINE;
    if (ahead->done < ahead->bytes)
        return;
    ahead->run = (const char *)((uintptr_t)ahead->run + (uintptr_t)ahead->pitch);
    ahead->done = 0;
    if (--ahead->runs == 0) {
        most_urgent(list)->runs = 0;
        *ahead = *most_urgent(list);
    }
}

FH_TEMPLATE void tile_of(int rows, int vectors, bool is_paired, struct fh_totals totals,
                         const float *a_panel, const float *b_panel, struct fh_k_block k_block,
                         struct fh_prefetch *list)
{
    /* One line in this many steps is about what a core can fetch from memory. */
    enum { STEPS_PER_LINE = VECTOR_BYTES == 64 ? 2 : 4 };
    const struct tile_shape shape = {rows, vectors};
    struct fh_prefetch ahead = *most_urgent(list);
    int length = (int)fh_divide_up(fh_k_steps_in(k_block), k_block.accumulators);
    int64_t a_pitch = fh_accumulator_pitch(k_block, TILE_ROWS),
            b_pitch = fh_accumulator_pitch(k_block, TILE_COLUMNS);
    int64_t next_rows = fh_panel_floats(k_block, TILE_ROWS) * (int64_t)sizeof(float);
    EACH_SUM(shape) __builtin_prefetch(totals.data + row * totals.pitch + part * FLOAT_LANES, 1, 3);
    for (int accumulator = 0; accumulator < k_block.accumulators;
         accumulator++, totals.is_empty = false) {
        const float *a = a_panel + accumulator * a_pitch, *b = b_panel + accumulator * b_pitch;
        struct tile tile;
        EACH_SUM(shape) tile.sums[row][part] = broadcast_float(0);
        int left = length;
        for (; left >= STEPS_PER_LINE; left -= STEPS_PER_LINE) {
            prefetch_line(&ahead, list);
            /* The next panel of A comes from the shared cache. */
            UNROLLED
            for (int byte = 0; byte < STEPS_PER_LINE * TILE_ROWS * 4; byte += FH_CACHE_LINE)
                fetch_soon((const char *)a, next_rows + byte);
            UNROLLED
            for (int i = 0; i < STEPS_PER_LINE; i++, a += TILE_ROWS, b += TILE_COLUMNS) {
                if (TILE_COLUMNS * 4 <= FH_CACHE_LINE)
                    __builtin_prefetch((const char *)b + 1024);
                add_k_step(&tile, shape, is_paired, a, ACL_FLOAT, (const char *)b);
            }
        }
#pragma GCC unroll 1
        for (; left > 0; left--, a += TILE_ROWS, b += TILE_COLUMNS)
            add_k_step(&tile, shape, is_paired, a, ACL_FLOAT, (const char *)b);
        add_to_totals(totals, &tile, shape);
    }
    *most_urgent(list) = ahead;
}

/* Calls `body` with a compile-time number of rows, which may be rounded up to TILE_ROWS. */
#define WITH_TILE_ROWS(body, rows, ...)                                                            \
    ((rows) == 1                   ? body(1, __VA_ARGS__)                                          \
     : (rows) == 2                 ? body(2, __VA_ARGS__)                                          \
     : (rows) <= 4                 ? body(4, __VA_ARGS__)                                          \
     : (rows) <= 2 * TILE_ROWS / 3 ? body(2 * TILE_ROWS / 3, __VA_ARGS__)                          \
                                   : body(TILE_ROWS, __VA_ARGS__))

/* Likewise, with the number of vectors that holds some columns. */
#define WITH_TILE_VECTORS(body, columns, ...)                                                      \
    ((columns) <= FLOAT_LANES                  ? body(1, __VA_ARGS__)                              \
     : (columns) <= TILE_COLUMNS / 2           ? body(TILE_VECTORS / 2, __VA_ARGS__)               \
     : (columns) <= TILE_COLUMNS - FLOAT_LANES ? body(TILE_VECTORS - 1, __VA_ARGS__)               \
                                               : body(TILE_VECTORS, __VA_ARGS__))

/* Only tiles of the full width have a kernel for each number of rows. */
FH_TEMPLATE void multiply_tile_as(int vectors, bool is_paired, struct fh_totals totals, int rows,
                                  const float *a, const float *b, struct fh_k_block k_block,
                                  struct fh_prefetch *ahead)
{
    WITH_TILE_ROWS(tile_of, vectors == TILE_VECTORS ? rows : TILE_ROWS, vectors, is_paired, totals,
                   a, b, k_block, ahead);
}

static void multiply_tile(struct fh_totals totals, int rows, int columns, const float *a,
                          const float *b, struct fh_k_block k_block, struct fh_prefetch *ahead)
{
#ifdef HAS_BF16_PAIRS
    if (k_block.is_paired) {
        WITH_TILE_VECTORS(multiply_tile_as, columns, true, totals, rows, a, b, k_block, ahead);
        return;
    }
#endif
    WITH_TILE_VECTORS(multiply_tile_as, columns, false, totals, rows, a, b, k_block, ahead);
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
    const struct tile_shape shape = {rows, TILE_VECTORS};
    for (int64_t column = 0; column < band.columns; column += TILE_COLUMNS) {
        float *accumulators = band.accumulators + column;
        const char *b = band.b + column * width_of(dtype);
        struct tile tile;
        EACH_SUM(shape)
        tile.sums[row][part] =
            band.is_first ? broadcast_float(0)
                          : floats_at(accumulators + row * band.totals.pitch + part * FLOAT_LANES);
        for (int k = 0; k < band.k_steps; k++, b += band.k_pitch) {
            UNROLLED
            for (int byte = 0; byte < TILE_COLUMNS * width_of(dtype); byte += FH_CACHE_LINE)
                fetch_soon(b, band.ahead + byte);
            add_k_step(&tile, shape, false, band.a + k * TILE_ROWS, dtype, b);
        }
        if (band.is_last)
            add_to_totals((struct fh_totals){band.totals.data + column, band.totals.pitch,
                                             band.totals.is_empty},
                          &tile, shape);
        else
            EACH_SUM(shape)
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
