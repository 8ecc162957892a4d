/* One element of each of some neighbouring lines, for the type T that the including file has
 * defined. The compiler vectorises the lanes. */

FH_TEMPLATE T TYPED(at)(const char *from)
{
    T value;
    memcpy(&value, from, sizeof value);
    return value;
}

FH_TEMPLATE void TYPED(weigh)(int lanes, const struct lines *lines, struct fh_range taps)
{
    T sums[LANES] = {0};
    for (int64_t tap = taps.begin; tap < taps.end; tap++) {
        const char *from = source_of(lines, FH_RESAMPLED, tap);
        T weight = TYPED(at)(lines->weights + tap * (int64_t)sizeof(T));
        for (int lane = 0; lane < lanes; lane++)
            sums[lane] += weight * TYPED(at)(from + lane * lines->across[FH_RESAMPLED]);
    }
    for (int lane = 0; lane < lanes; lane++)
        memcpy(lines->data[0] + lane * lines->across[0], &sums[lane], sizeof(T));
}

FH_TEMPLATE void TYPED(find_greatest)(int lanes, const struct lines *lines, struct fh_range taps,
                                      bool has_earlier)
{
    T best[LANES];
    int32_t places[LANES];
    for (int lane = 0; lane < lanes; lane++) {
        best[lane] = -INFINITY;
        places[lane] = INT32_MAX;
    }
    for (int64_t tap = taps.begin; tap < taps.end; tap++) {
        const char *from = source_of(lines, FH_RESAMPLED, tap),
                   *earlier = has_earlier ? source_of(lines, FH_EARLIER_POSITIONS, tap) : NULL;
        int32_t own = (int32_t)entry_of(lines->sources, tap) * lines->position_scale;
#pragma omp simd
        for (int lane = 0; lane < lanes; lane++) {
            T value = TYPED(at)(from + lane * lines->across[FH_RESAMPLED]);
            int32_t place =
                own + (has_earlier
                           ? position_at(earlier + lane * lines->across[FH_EARLIER_POSITIONS])
                           : 0);
            bool takes_over = FH_TAKES_OVER(value, place, best[lane], places[lane]);
            best[lane] = takes_over ? value : best[lane];
            places[lane] = takes_over ? place : places[lane];
        }
    }
    for (int lane = 0; lane < lanes; lane++) {
        memcpy(lines->data[0] + lane * lines->across[0], &best[lane], sizeof(T));
        memcpy(lines->data[FH_POSITIONS] + lane * lines->across[FH_POSITIONS], &places[lane],
               sizeof *places);
    }
}

#undef T
#undef TYPED
