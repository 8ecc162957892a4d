/* The kernels of softmax and the norms, for the T of typed_folds.h. */

/* For `count` elements, or up to the end of their last vector. */
FH_TEMPLATE void TYPED(call_shifted_exp)(void *to, const void *from, int64_t count, T shift)
{
    typedef TYPED(library) lanes;
    lanes (*function)(lanes) = (lanes(*)(lanes))fh_math_functions[FH_MATH_exp].TYPED(address);
    for (size_t done = 0; done < count * sizeof(T); done += sizeof(lanes)) {
        lanes x;
        memcpy(&x, (const char *)from + done, sizeof x);
        x = function(x - shift);
        memcpy((char *)to + done, &x, sizeof x);
    }
}

static double TYPED(exponentials)(char *to, const char *from, int64_t length, double shift)
{
    const TYPED(loose) *x = (const void *)from;
    alignas(FH_CACHE_LINE) T lanes[FH_LANES] = {0}, rest[FH_LANES];
    int64_t done = 0;
    for (; done + FH_GROUP <= length; done += FH_GROUP) {
        TYPED(call_shifted_exp)(to + done * sizeof(T), x + done, FH_GROUP, (T)shift);
        TYPED(add_to_lanes)(FH_SUM, lanes, (const TYPED(loose) *)to + done, FH_LANES);
    }
    if (done < length) {
        TYPED(load_rest)(rest, x + done, length - done, (T)shift);
        TYPED(call_shifted_exp)(rest, rest, length - done, (T)shift);
        store_over(to + done * sizeof(T), (const char *)rest, (length - done) * (int64_t)sizeof(T));
        INDEPENDENT
        for (int i = 0; i < FH_LANES; i++)
            lanes[i] += i < (int)(length - done) ? rest[i] : 0;
    }
    return TYPED(join_lanes)(FH_SUM, lanes);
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
