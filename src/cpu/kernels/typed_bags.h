/* See bags.c and reals.h. Each function takes `count` columns from `first` on. */

FH_TEMPLATE int TYPED(width)(aclDataType dtype)
{
    return REAL_BITS == 64 ? 8 : width_of(dtype);
}

FH_TEMPLATE void TYPED(add_rows)(aclDataType dtype, const struct fh_bag *bag, int64_t first,
                                 int count)
{
    const int width = TYPED(width)(dtype);
    REALS sums[VECTORS] = {0};
    for (int64_t i = 0; i < bag->count; i++) {
        if (index_at(bag, i) == bag->parameters.padding)
            continue;
        const char *row = row_at(bag, i, first * width, count * width);
        REAL factor = bag->factors ? ((const STORED_REAL *)bag->factors)[i] : 1;
        UNROLLED
        for (int part = 0; part < VECTORS; part++)
            sums[part] += factor * TYPED(load_reals)(dtype, row + part * REAL_LANES * width,
                                                     count - part * REAL_LANES);
    }
    REAL divisor = bag->parameters.mode == FH_BAG_MEAN ? (REAL)fh_max(bag->size, 1) : 1;
    UNROLLED
    for (int part = 0; part < VECTORS; part++)
        TYPED(store_reals)
    (dtype, bag->out + (first + part * REAL_LANES) * width, sums[part] / divisor,
     count - part * REAL_LANES);
}

/* The first of equals wins, and NaN is greatest. An empty bag gives zeros. */
FH_TEMPLATE void TYPED(find_maxima)(aclDataType dtype, const struct fh_bag *bag, int64_t first,
                                    int count)
{
    const int width = TYPED(width)(dtype);
    REALS best[VECTORS] = {0};
    MASKS winners[VECTORS] = {0}, is_first = ~(MASKS){0};
    for (int64_t i = 0; i < bag->count; i++) {
        if (index_at(bag, i) == bag->parameters.padding)
            continue;
        const char *row = row_at(bag, i, first * width, count * width);
        MASKS index = (MASKS){0} + (int32_t)index_at(bag, i);
        UNROLLED
        for (int part = 0; part < VECTORS; part++) {
            REALS next = TYPED(load_reals)(dtype, row + part * REAL_LANES * width,
                                           count - part * REAL_LANES);
            // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself
            MASKS wins = is_first | (~(next <= best[part]) & (best[part] == best[part]));
            best[part] = (REALS)blend((vector)wins, (vector)next, (vector)best[part]);
            winners[part] = (MASKS)blend((vector)wins, (vector)index, (vector)winners[part]);
        }
        is_first = (MASKS){0};
    }
    UNROLLED
    for (int part = 0; part < VECTORS; part++) {
        int64_t column = first + part * REAL_LANES, rest = count - part * REAL_LANES;
        MASKS own = winners[part];
        TYPED(store_reals)(dtype, bag->out + column * width, best[part], rest);
        for (int lane = 0; lane < fh_min(rest, REAL_LANES); lane++)
            ((fh_x64 *)bag->winners)[column + lane] = (uint64_t)own[lane];
    }
}

FH_TEMPLATE void TYPED(reduce_columns)(aclDataType dtype, const struct fh_bag *bag, int64_t first,
                                       int count)
{
    if (bag->parameters.mode == FH_BAG_MAX)
        TYPED(find_maxima)(dtype, bag, first, count);
    else
        TYPED(add_rows)(dtype, bag, first, count);
}

FH_TEMPLATE void TYPED(reduce)(aclDataType dtype, struct fh_bag bag)
{
    const int most = VECTORS * REAL_LANES;
    int64_t first = 0;
    for (; first + most <= bag.length; first += most)
        TYPED(reduce_columns)(dtype, &bag, first, most);
    if (first < bag.length)
        TYPED(reduce_columns)(dtype, &bag, first, (int)(bag.length - first));
}

#undef REAL_BITS
