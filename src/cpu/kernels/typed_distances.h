/* See distances.c and reals.h. */

/* Sizes have the order of their bits, in which NaN is greatest. */
FH_TEMPLATE REALS TYPED(combine)(enum norm norm, REALS total, REALS size)
{
    if (norm != GREATEST)
        return total + size;
    MASKS own = (MASKS)total, other = (MASKS)size;
    UNROLLED
    for (int i = 0; i < REAL_LANES; i++)
        own[i] = own[i] > other[i] ? own[i] : other[i];
    return (REALS)own;
}

FH_TEMPLATE REALS TYPED(add_difference)(enum norm norm, REALS total, REALS difference)
{
    const REALS zeros = {0};
    if (norm == SQUARES)
        return TYPED(add_square)(total, difference);
    MASKS size = norm == NONZEROS ? (difference != zeros) & (MASKS)(zeros + 1)
                                  : (MASKS)difference & ~(MASKS)-zeros;
    return TYPED(combine)(norm, total, (REALS)size);
}

/* Rows past the last repeat it. */
FH_TEMPLATE void TYPED(add_block)(enum norm norm, const struct fh_distance_tile *tile, int top,
                                  int byte)
{
    REALS sums[ROWS][VECTORS];
    const STORED_REAL *rows[ROWS];
    UNROLLED
    for (int row = 0; row < ROWS; row++) {
        rows[row] = (const STORED_REAL *)(tile->rows +
                                          fh_min(top + row, tile->row_count - 1) * tile->row_pitch);
        UNROLLED
        for (int part = 0; part < VECTORS; part++)
            sums[row][part] = (REALS){0};
    }
    const char *panel = tile->panel + byte;
    for (int k = 0; k < tile->length; k++, panel += FH_DISTANCE_PANEL_BYTES) {
        UNROLLED
        for (int row = 0; row < ROWS; row++) {
            UNROLLED
            for (int part = 0; part < VECTORS; part++)
                sums[row][part] = TYPED(add_difference)(
                    norm, sums[row][part], (REALS)load(panel + part * VECTOR_BYTES) - rows[row][k]);
        }
    }
    UNROLLED
    for (int row = 0; row < ROWS; row++) {
        UNROLLED
        for (int part = 0; part < VECTORS; part++) {
            char *to = tile->totals + (top + row) * tile->totals_pitch + byte + part * VECTOR_BYTES;
            if (top + row < tile->row_count)
                store(to, (vector)(tile->is_first
                                       ? sums[row][part]
                                       : TYPED(combine)(norm, (REALS)load(to), sums[row][part])));
        }
    }
}

FH_TEMPLATE void TYPED(add_by)(enum norm norm, struct fh_distance_tile tile)
{
    int bytes = tile.panel_rows * (int)sizeof(REAL);
    for (int byte = 0; byte < bytes; byte += VECTORS * VECTOR_BYTES)
        for (int top = 0; top < tile.row_count; top += ROWS)
            TYPED(add_block)(norm, &tile, top, byte);
    for (int row = 0; norm == SQUARES && tile.is_last && row < tile.row_count; row++) {
        REAL *totals = (REAL *)(tile.totals + row * tile.totals_pitch);
        for (int i = 0; i < tile.panel_rows; i++)
            totals[i] = REAL_MATH(sqrt, totals[i]);
    }
}

static void TYPED(add)(const struct fh_distance_tile *tile)
{
    if (tile->p == 2)
        TYPED(add_by)(SQUARES, *tile);
    else if (tile->p == 1)
        TYPED(add_by)(SIZES, *tile);
    else if (tile->p == 0)
        TYPED(add_by)(NONZEROS, *tile);
    else
        TYPED(add_by)(GREATEST, *tile);
}

#undef REAL_BITS
