/* The kernels of softmax and the norms, for the T of typed_folds.h. */

static void TYPED(exponentials)(char *to, const char *from, int64_t length, double shift)
{
    typedef TYPED(library) lanes;
    lanes (*function)(lanes) = (lanes(*)(lanes))fh_math_functions[FH_MATH_exp].TYPED(address);
    const int64_t bytes = length * (int64_t)sizeof(T), last_start = bytes - (int64_t)sizeof(lanes);
    const T greatest = (T)shift;
    lanes x, last = {0};
    if (last_start < 0) {
        load_over((char *)&last, from, bytes);
        last = function(last - greatest);
        store_over(to, (const char *)&last, bytes);
        return;
    }
    /* It may overlap the one before, and `to` may be `from`. */
    memcpy(&last, from + last_start, sizeof last);
    for (int64_t done = 0; done < last_start; done += (int64_t)sizeof x) {
        /* The next line is fetched while there is arithmetic to hide it. */
        __builtin_prefetch((void *)((uintptr_t)from + (uintptr_t)(bytes + done)), 0, 2);
        __builtin_prefetch((void *)((uintptr_t)to + (uintptr_t)(bytes + done)), 0, 2);
        memcpy(&x, from + done, sizeof x);
        x = function(x - greatest);
        memcpy(to + done, &x, sizeof x);
    }
    last = function(last - greatest);
    memcpy(to + last_start, &last, sizeof last);
}

static void TYPED(moments)(double *sums, const char *from, int64_t length,
                           const struct fh_affine *terms)
{
    const TYPED(loose) *x = (const void *)from;
    const T prescale = (T)terms->prescale, shift = (T)terms->shift;
    alignas(FH_CACHE_LINE) T plain[FH_LANES] = {0}, squares[FH_LANES] = {0}, rest[FH_LANES];
    for (; length >= FH_LANES; length -= FH_LANES, x += FH_LANES) {
        INDEPENDENT
        for (int i = 0; i < FH_LANES; i++) {
            T distance = x[i] * prescale - shift;
            plain[i] += distance;
            squares[i] += distance * distance;
        }
    }
    if (length > 0) {
        TYPED(load_rest)(rest, x, length, 0);
        INDEPENDENT
        for (int i = 0; i < FH_LANES; i++) {
            T distance = i < (int)length ? rest[i] * prescale - shift : 0;
            plain[i] += distance;
            squares[i] += distance * distance;
        }
    }
    sums[0] += TYPED(join_lanes)(FH_SUM, plain);
    sums[1] += TYPED(join_lanes)(FH_SUM, squares);
}

FH_TEMPLATE void TYPED(affine_with)(char *to, const char *from, int64_t length,
                                    const struct fh_affine *terms, bool has_weight, bool has_bias)
{
    const TYPED(loose) *x = (const void *)from, *weight = (const void *)terms->weight,
                       *bias = (const void *)terms->bias;
    const T prescale = (T)terms->prescale, shift = (T)terms->shift,
            correction = (T)terms->correction, scale = (T)terms->scale;
    INDEPENDENT
    for (int64_t i = 0; i < length; i++) {
        T y = (x[i] * prescale - shift - correction) * scale;
        y = has_weight ? y * weight[i] : y;
        ((TYPED(loose) *)to)[i] = has_bias ? y + bias[i] : y;
    }
}

static void TYPED(affine)(char *to, const char *from, int64_t length, const struct fh_affine *terms)
{
    if (terms->weight && terms->bias)
        TYPED(affine_with)(to, from, length, terms, true, true);
    else if (terms->weight)
        TYPED(affine_with)(to, from, length, terms, true, false);
    else if (terms->bias)
        TYPED(affine_with)(to, from, length, terms, false, true);
    else
        TYPED(affine_with)(to, from, length, terms, false, false);
}
