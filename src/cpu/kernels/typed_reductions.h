/* One type's reductions. The including file defines T and TYPED(name), and those of HAS_ORDER,
 * HAS_SUMS and HAS_TERMS that apply. */

typedef T TYPED(loose) __attribute__((aligned(1), may_alias));

FH_TEMPLATE T TYPED(combine)(enum fh_reducer reducer, T a, T b)
{
#ifdef HAS_ORDER
    if (reducer == FH_MAX || reducer == FH_MIN) {
        /* In this form it is the processor's max or min, which passes on a NaN of a. */
        T chosen = (T)((reducer == FH_MAX ? b > a : b < a) ? b : a);
        return (T)(FH_IS_NAN(b) ? b : chosen);
    }
#endif
    return (T)(reducer == FH_PRODUCT ? a * b : a + b);
}

FH_TEMPLATE T TYPED(term)(enum fh_reducer reducer, T x)
{
#ifdef HAS_TERMS
    return reducer == FH_SQUARES ? x * x : reducer == FH_NANSUM && FH_IS_NAN(x) ? 0 : x;
#else
    (void)reducer;
    return x;
#endif
}

FH_TEMPLATE void TYPED(add_to_lanes)(enum fh_reducer reducer, T *lanes, const void *from, int count)
{
    const TYPED(loose) *x = from;
    INDEPENDENT
    for (int i = 0; i < count; i++)
        lanes[i] = TYPED(combine)(reducer, lanes[i], TYPED(term)(reducer, x[i]));
}

FH_TEMPLATE T TYPED(join_lanes)(enum fh_reducer reducer, T *lanes)
{
#pragma GCC unroll 8
    for (int half = FH_LANES / 2; half > 0; half /= 2)
        TYPED(add_to_lanes)(reducer, lanes, lanes + half, half);
    return lanes[0];
}

/* The last elements of a line, as whole lanes. */
FH_TEMPLATE void TYPED(load_rest)(T *lanes, const TYPED(loose) * x, int64_t length, T neutral)
{
    for (int i = 0; i < FH_LANES; i++)
        lanes[i] = neutral;
    load_over((char *)lanes, (const char *)x, length * (int64_t)sizeof(T));
}

FH_TEMPLATE T TYPED(reduce_values)(enum fh_reducer reducer, const TYPED(loose) * x, int64_t length)
{
    const enum fh_reducer joining = reducer > FH_MIN ? FH_SUM : reducer;
    T result = TYPED(term)(reducer, x[0]);
    if (length <= FH_FEW) {
        for (int64_t i = 1; i < length; i++)
            result = TYPED(combine)(reducer, result, TYPED(term)(reducer, x[i]));
        return result;
    }
    /* Adding -0 changes no bit. */
    const T neutral = (T)(joining == FH_SUM ? -(T)0 : reducer == FH_PRODUCT ? (T)1 : result);
    alignas(FH_CACHE_LINE) T lanes[FH_LANES], rest[FH_LANES];
    for (int i = 0; i < FH_LANES; i++)
        lanes[i] = neutral;
    for (; length >= FH_LANES; length -= FH_LANES, x += FH_LANES) {
        TYPED(add_to_lanes)(reducer, lanes, x, FH_LANES);
    }
    if (length > 0) {
        TYPED(load_rest)(rest, x, length, neutral);
        TYPED(add_to_lanes)(reducer, lanes, rest, FH_LANES);
    }
    return TYPED(join_lanes)(joining, lanes);
}

FH_TEMPLATE void TYPED(reduce_columns)(enum fh_reducer reducer, char *to, const char *const *rows,
                                       int count, int64_t first, int64_t columns)
{
    const TYPED(loose) * x[FH_MOST_ROWS];
    for (int row = 0; row < count; row++)
        x[row] = (const TYPED(loose) *)rows[row] + first;
    INDEPENDENT
    for (int64_t i = 0; i < columns; i++) {
        T result = x[0][i];
#pragma GCC unroll 4
        for (int row = 1; row < count; row++)
            result = TYPED(combine)(reducer, result, x[row][i]);
        ((TYPED(loose) *)to)[first + i] = result;
    }
}

/* The rows are often too short for the processor to see that it should prefetch them. */
FH_TEMPLATE void TYPED(reduce_rows)(enum fh_reducer reducer, char *to, const char *const *rows,
                                    int count, int64_t columns)
{
    enum { BLOCK = 2 * FH_CACHE_LINE / sizeof(T) };
    const char *starts[FH_MOST_ROWS];
    int64_t done = 0;
    memcpy(starts, rows, (size_t)count * sizeof *rows);
    for (; reducer == FH_SUM && count > 2 &&
           (columns - done - BLOCK) * (int64_t)sizeof(T) >= FH_ROW_LEAD;
         done += BLOCK) {
#pragma GCC unroll 10
        for (int line = 0; line < 2 * count; line++)
            __builtin_prefetch(starts[line / 2] + done * sizeof(T) + FH_ROW_LEAD +
                               line % 2 * FH_CACHE_LINE);
        TYPED(reduce_columns)(reducer, to, starts, count, done, BLOCK);
    }
    TYPED(reduce_columns)(reducer, to, starts, count, done, columns - done);
}

FH_TEMPLATE void TYPED(across)(enum fh_reducer reducer, char *to, const char *const *rows,
                               int count, int64_t columns)
{
    if (count == FH_MOST_ROWS && reducer >= FH_MAX) {
        /* Compilers do not vectorise a longer chain of these. */
        TYPED(reduce_rows)(reducer, to, rows, 3, columns);
        TYPED(reduce_rows)(reducer, to, (const char *[]){to, rows[3], rows[4]}, 3, columns);
        return;
    }
    if (count == FH_MOST_ROWS) {
        TYPED(reduce_rows)(reducer, to, rows, FH_MOST_ROWS, columns);
        return;
    }
    if (count == FH_MOST_ROWS - 1 && reducer == FH_SUM) {
        TYPED(reduce_rows)(reducer, to, rows, FH_MOST_ROWS - 1, columns);
        return;
    }
    if (count == 1)
        memmove(to, rows[0], (size_t)columns * sizeof(T));
    for (int row = 1; row < count; row++)
        TYPED(reduce_rows)
    (reducer, to, (const char *[]){row == 1 ? rows[0] : to, rows[row]}, 2, columns);
}

#define DEFINE_ALONG(name, reducer)                                                                \
    static void TYPED(name##_along)(char *results, const char *from, int64_t length, int64_t rows, \
                                    int64_t pitch)                                                 \
    {                                                                                              \
        for (int64_t row = 0; row < rows; row++)                                                   \
            ((TYPED(loose) *)results)[row] =                                                       \
                TYPED(reduce_values)(reducer, (const void *)(from + row * pitch), length);         \
    }

#define DEFINE_REDUCTIONS(name, reducer)                                                           \
    DEFINE_ALONG(name, reducer)                                                                    \
    static void TYPED(name##_across)(char *to, const char *const *rows, int count,                 \
                                     int64_t columns)                                              \
    {                                                                                              \
        TYPED(across)(reducer, to, rows, count, columns);                                          \
    }

#ifdef HAS_TERMS
FH_TEMPLATE void TYPED(make_terms)(enum fh_reducer reducer, char *to, const char *from,
                                   int64_t count)
{
    INDEPENDENT
    for (int64_t i = 0; i < count; i++)
        ((TYPED(loose) *)to)[i] = TYPED(term)(reducer, ((const TYPED(loose) *)from)[i]);
}

static void TYPED(make_squares)(char *to, const char *from, int64_t count)
{
    TYPED(make_terms)(FH_SQUARES, to, from, count);
}

static void TYPED(zero_nans)(char *to, const char *from, int64_t count)
{
    TYPED(make_terms)(FH_NANSUM, to, from, count);
}

DEFINE_ALONG(squares, FH_SQUARES)
DEFINE_ALONG(nansum, FH_NANSUM)
#endif

#ifdef HAS_SUMS
DEFINE_REDUCTIONS(sum, FH_SUM)
DEFINE_REDUCTIONS(product, FH_PRODUCT)

static void TYPED(scan)(char *to, const char *from, int64_t length, char *total)
{
    const TYPED(loose) *x = (const void *)from;
    TYPED(loose) *y = (void *)to;
    T before = *(TYPED(loose) *)total;
    for (int64_t done = 0; done < length; done += FH_SCAN_BLOCK) {
        T within = x[done], last = y[done] = before + within;
        int count = (int)fh_min(FH_SCAN_BLOCK, length - done);
#pragma GCC unroll 16
        for (int i = 1; i < count; i++) {
            within += x[done + i];
            last = y[done + i] = before + within;
        }
        before = last;
    }
    *(TYPED(loose) *)total = before;
}
#endif

#ifdef HAS_ORDER
FH_TEMPLATE int TYPED(beats)(enum fh_reducer reducer, T a, T best)
{
    return (reducer == FH_MAX ? a > best : a < best) | (FH_IS_NAN(a) & !FH_IS_NAN(best));
}

/* The first of those that the best does not beat. */
FH_TEMPLATE int64_t TYPED(find)(enum fh_reducer reducer, const TYPED(loose) * x, int64_t length,
                                T best)
{
    int64_t done = 0;
    for (; done + FH_LANES <= length; done += FH_LANES) {
        int is_here = 0;
        for (int i = 0; i < FH_LANES; i++)
            is_here |= (x[done + i] == best) | FH_IS_NAN(x[done + i]);
        if (is_here)
            break;
    }
    while (done < length - 1 && TYPED(beats)(reducer, best, x[done]))
        done++;
    return done;
}

FH_TEMPLATE void TYPED(best_across)(enum fh_reducer reducer, T *best, int64_t *where,
                                    const TYPED(loose) * x, int64_t columns, int64_t position)
{
    INDEPENDENT
    for (int64_t i = 0; i < columns; i++) {
        T value = x[i], old = best[i];
        int64_t place = where[i];
        int wins = (position == 0) | TYPED(beats)(reducer, value, old);
        best[i] = (T)(wins ? value : old);
        where[i] = wins ? position : place;
    }
}

#define DEFINE_EXTREMES(name, reducer)                                                             \
    DEFINE_REDUCTIONS(name, reducer)                                                               \
    static void TYPED(name##_best_along)(char *best, int64_t *where, const char *from,             \
                                         int64_t length, int64_t position)                         \
    {                                                                                              \
        T found;                                                                                   \
        TYPED(name##_along)((char *)&found, from, length, 1, 0);                                   \
        if (position > 0 && !TYPED(beats)(reducer, found, *(T *)best))                             \
            return;                                                                                \
        *(T *)best = found;                                                                        \
        *where = position + TYPED(find)(reducer, (const void *)from, length, found);               \
    }                                                                                              \
    static void TYPED(name##_best_across)(char *best, int64_t *where, const char *row,             \
                                          int64_t columns, int64_t position)                       \
    {                                                                                              \
        TYPED(best_across)(reducer, (T *)best, where, (const void *)row, columns, position);       \
    }
DEFINE_EXTREMES(max, FH_MAX)
DEFINE_EXTREMES(min, FH_MIN)
#endif

#undef T
#undef TYPED
