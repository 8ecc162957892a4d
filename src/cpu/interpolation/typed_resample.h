/* One element of each of some neighbouring lines, for the type T that the including file has
 * defined. The compiler vectorises the lanes. */

FH_TEMPLATE T TYPED(at)(const char *from)
{
    T value;
    memcpy(&value, from, sizeof value);
    return value;
}

FH_TEMPLATE void TYPED(weighted_sum)(int lanes, const struct lines *lines, struct fh_range taps)
{
    T sums[LANES] = {0};
    for (int64_t tap = taps.begin; tap < taps.end; tap++) {
        const char *from = source_of(lines, FH_RESAMPLE_INPUT, tap);
        T weight = TYPED(at)(lines->weights + tap * (int64_t)sizeof(T));
        for (int lane = 0; lane < lanes; lane++)
            sums[lane] += weight * TYPED(at)(from + lane * lines->across[FH_RESAMPLE_INPUT]);
    }
    for (int lane = 0; lane < lanes; lane++)
        memcpy(lines->data[0] + lane * lines->across[0], &sums[lane], sizeof(T));
}

/* Compilers do not vectorise a select of both a value and its index. WORD is as wide as T. */
typedef T TYPED(values) __attribute__((vector_size(16)));
typedef WORD TYPED(words) __attribute__((vector_size(16)));

struct TYPED(candidates) {
    TYPED(values) values;
    TYPED(words) indices;
};

/* The lanes from `first` on. Those beyond the last repeat it. */
FH_TEMPLATE struct TYPED(candidates)
    TYPED(candidates_at)(int first, int lanes, const struct lines *lines, int64_t tap,
                         bool has_earlier)
{
    const char *from = source_of(lines, FH_RESAMPLE_INPUT, tap),
               *earlier = has_earlier ? source_of(lines, FH_EARLIER_INDICES, tap) : NULL;
    struct TYPED(candidates) found = {{0}, {0}};
#pragma GCC unroll 4
    for (int i = 0; i < (int)(sizeof found.values / sizeof(T)); i++) {
        int64_t lane = fh_min(first + i, lanes - 1);
        found.values[i] = TYPED(at)(from + lane * lines->across[FH_RESAMPLE_INPUT]);
        if (has_earlier)
            found.indices[i] = index_at(earlier + lane * lines->across[FH_EARLIER_INDICES]);
    }
    found.indices += (WORD)entry_of(lines->sources, tap) * lines->index_scale;
    return found;
}

FH_TEMPLATE void TYPED(find_max)(int lanes, const struct lines *lines, struct fh_range taps,
                                 bool has_earlier)
{
    typedef TYPED(words) words;
    const int together = sizeof(words) / sizeof(T);
#pragma GCC unroll 2
    for (int first = 0; first < lanes; first += together) {
        struct TYPED(candidates) best =
            TYPED(candidates_at)(first, lanes, lines, taps.begin, has_earlier);
        for (int64_t tap = taps.begin + 1; tap < taps.end; tap++) {
            struct TYPED(candidates) next =
                TYPED(candidates_at)(first, lanes, lines, tap, has_earlier);
            /* In the first pass the indices only rise, so they need not be compared. */
            // NOLINTBEGIN(misc-redundant-expression): only a NaN differs from itself
            words wins =
                has_earlier
                    ? (words)FH_IS_NEW_MAX(next.values, next.indices, best.values, best.indices)
                    : (words)(next.values > best.values) | (words)(next.values != next.values);
            // NOLINTEND(misc-redundant-expression)
            best.values =
                (TYPED(values))(((words)next.values & wins) | ((words)best.values & ~wins));
            best.indices = (next.indices & wins) | (best.indices & ~wins);
        }
#pragma GCC unroll 4
        for (int i = 0; i < fh_min(together, lanes - first); i++) {
            memcpy(lines->data[0] + (first + i) * lines->across[0], &(T){best.values[i]},
                   sizeof(T));
            memcpy(lines->data[FH_MAX_INDICES] + (first + i) * lines->across[FH_MAX_INDICES],
                   &(int32_t){(int32_t)best.indices[i]}, sizeof(int32_t));
        }
    }
}

#undef WORD
#undef T
#undef TYPED
