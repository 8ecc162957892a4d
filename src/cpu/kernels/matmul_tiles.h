/* Register tiles: each row of the left factor is spread, and meets two vectors of columns. */
#pragma once

#include "cpu/kernels/floats_of.h"

enum {
    TILE_ROWS = VECTOR_REGISTERS == 32 ? 12
                : VECTOR_BYTES == 32   ? 6
                                       : 4,
    TILE_VECTORS = 2,
    TILE_COLUMNS = TILE_VECTORS * FLOAT_LANES,
};

_Static_assert(TILE_ROWS < (int)FLOAT_LANES || TILE_ROWS % FLOAT_LANES == 0,
               "a vector of a panel's term may only run on into terms that are packed later");

struct tile {
    float_vector sums[TILE_ROWS][TILE_VECTORS];
};

#define EACH_SUM(rows)                                                                             \
    UNROLLED for (int row = 0; row < (rows); row++)                                                \
        UNROLLED for (int part = 0; part < TILE_VECTORS; part++)

FH_TEMPLATE void add_term(struct tile *tile, int rows, bool is_paired, const float *left,
                          aclDataType dtype, const char *right)
{
    float_vector columns[TILE_VECTORS];
    UNROLLED
    for (int part = 0; part < TILE_VECTORS; part++)
        columns[part] =
            load_floats(dtype, right + part * FLOAT_LANES * width_of(dtype), FLOAT_LANES);
    EACH_SUM(rows)
    {
        float_vector *sum = &tile->sums[row][part];
#ifdef HAS_BF16_PAIRS
        if (is_paired) {
            *sum = multiply_add_pairs(broadcast_float(left[row]), columns[part], *sum);
            continue;
        }
#endif
        *sum = multiply_add(broadcast_float(left[row]), columns[part], *sum);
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

FH_TEMPLATE void tile_of(int rows, bool is_paired, struct fh_totals totals, const float *left,
                         const float *right, struct fh_section section)
{
    int length = (int)fh_divide_up(fh_terms_in(section), section.chains);
    int64_t left_pitch = fh_chain_pitch(section, TILE_ROWS),
            right_pitch = fh_chain_pitch(section, TILE_COLUMNS);
    int64_t next_rows = fh_panel_floats(section, TILE_ROWS) * (int64_t)sizeof(float);
    EACH_SUM(rows) __builtin_prefetch(totals.data + row * totals.pitch + part * FLOAT_LANES, 1, 3);
    for (int chain = 0; chain < section.chains; chain++, totals.is_empty = false) {
        const float *a = left + chain * left_pitch, *b = right + chain * right_pitch;
        struct tile tile;
        EACH_SUM(rows) tile.sums[row][part] = broadcast_float(0);
#pragma GCC unroll 2
        for (int term = 0; term < length; term++, a += TILE_ROWS, b += TILE_COLUMNS) {
            /* The next rows come from the shared cache, and the columns from the core's. */
            fetch_soon((const char *)a, next_rows);
            UNROLLED
            for (int byte = 0; byte < TILE_COLUMNS * 4; byte += FH_CACHE_LINE)
                __builtin_prefetch((const char *)b + 1024 + byte);
            add_term(&tile, rows, is_paired, a, ACL_FLOAT, (const char *)b);
        }
        add_to_totals(totals, &tile, rows);
    }
}

/* Calls `body` with a constant number of rows. It may be more than were asked for, up to a panel's.
 */
#define WITH_TILE_ROWS(body, rows, ...)                                                            \
    ((rows) == 1                   ? body(1, __VA_ARGS__)                                          \
     : (rows) == 2                 ? body(2, __VA_ARGS__)                                          \
     : (rows) <= 4                 ? body(4, __VA_ARGS__)                                          \
     : (rows) <= 2 * TILE_ROWS / 3 ? body(2 * TILE_ROWS / 3, __VA_ARGS__)                          \
                                   : body(TILE_ROWS, __VA_ARGS__))

static void multiply_tile(struct fh_totals totals, int rows, const float *left, const float *right,
                          struct fh_section section)
{
#ifdef HAS_BF16_PAIRS
    if (section.is_paired) {
        WITH_TILE_ROWS(tile_of, rows, true, totals, left, right, section);
        return;
    }
#endif
    WITH_TILE_ROWS(tile_of, rows, false, totals, left, right, section);
}

/* Some terms of one chain, across all the columns. Between bands the chain waits in memory. */
struct band {
    struct fh_totals totals;
    float *chains;
    const float *left;
    const char *right;
    int64_t columns, term_pitch, ahead;
    int terms;
    bool is_first, is_last;
};

FH_TEMPLATE void sweep_band_of(int rows, aclDataType dtype, struct band band)
{
    for (int64_t column = 0; column < band.columns; column += TILE_COLUMNS) {
        float *chains = band.chains + column;
        const char *right = band.right + column * width_of(dtype);
        struct tile tile;
        EACH_SUM(rows)
        tile.sums[row][part] =
            band.is_first ? broadcast_float(0)
                          : floats_at(chains + row * band.totals.pitch + part * FLOAT_LANES);
        for (int term = 0; term < band.terms; term++, right += band.term_pitch) {
            UNROLLED
            for (int byte = 0; byte < TILE_COLUMNS * width_of(dtype); byte += FH_CACHE_LINE)
                fetch_soon(right, band.ahead + byte);
            add_term(&tile, rows, false, band.left + term * TILE_ROWS, dtype, right);
        }
        if (band.is_last)
            add_to_totals((struct fh_totals){band.totals.data + column, band.totals.pitch,
                                             band.totals.is_empty},
                          &tile, rows);
        else
            EACH_SUM(rows)
        put_floats(chains + row * band.totals.pitch + part * FLOAT_LANES, tile.sums[row][part]);
    }
}

FH_TEMPLATE void sweep_band_in(aclDataType dtype, int rows, const struct band *band)
{
    WITH_TILE_ROWS(sweep_band_of, rows, dtype, *band);
}

static __attribute__((noinline)) void sweep_band(aclDataType dtype, int rows,
                                                 const struct band *band)
{
    WITH_FLOAT_DTYPE(sweep_band_in, dtype, rows, band);
}

static void sweep(struct fh_totals totals, float *chains, int rows, const float *left,
                  const struct fh_lines *right, struct fh_section section)
{
    /* As many long rows as the processor follows at once, or of short ones what the cache holds. */
    int most = (int)fh_max(8, 16 * FH_KIB / (right->count * right->line_stride));
    struct band band = {.columns = right->count,
                        .term_pitch = section.chains * right->depth_stride};
    for (int chain = 0; chain < section.chains && chain < section.depth;
         chain++, totals.is_empty = false) {
        int length = (int)fh_divide_up(section.depth - chain, section.chains);
        for (int done = 0; done < length; done += most) {
            band.terms = (int)fh_min(most, length - done);
            band.is_first = done == 0;
            band.is_last = done + band.terms == length;
            band.right = right->data + chain * right->depth_stride + done * band.term_pitch;
            band.ahead = band.is_last && section.chains > 1
                             ? right->depth_stride - done * band.term_pitch
                             : band.terms * band.term_pitch;
            for (int row = 0; row < rows; row += TILE_ROWS) {
                band.totals = (struct fh_totals){totals.data + row * totals.pitch, totals.pitch,
                                                 totals.is_empty};
                band.chains = chains + row * totals.pitch;
                band.left = left + row / TILE_ROWS * fh_panel_floats(section, TILE_ROWS) +
                            chain * fh_chain_pitch(section, TILE_ROWS) + done * TILE_ROWS;
                sweep_band(right->dtype, rows - row, &band);
            }
        }
    }
}
