/* The kernels of one type's formulas. The including file defines T, TYPED(name), which adds the
 * type's suffix, and IS_INTEGER if it is one. */

typedef T TYPED(loose) __attribute__((aligned(1), may_alias));
typedef T (*TYPED(formula))(T a, T b, T c, T d, T y);

#define DEFINE_FORMULA(name, result)                                                               \
    FH_TEMPLATE T TYPED(name)(T a, T b, T c, T d, T y)                                             \
    {                                                                                              \
        (void)a, (void)b, (void)c, (void)d, (void)y;                                               \
        return (T)(result);                                                                        \
    }

#define DEFINE_KERNEL(name, result)                                                                \
    DEFINE_FORMULA(formula_##name, result)                                                         \
    static void TYPED(run_##name)(char *to, const struct fh_group_inputs *inputs, int64_t groups)  \
    {                                                                                              \
        TYPED(run)(TYPED(formula_##name), GIVES_BOOL_##name, to, *inputs, groups);                 \
    }

FH_TEMPLATE void TYPED(run)(TYPED(formula) formula, bool gives_bool, char *to,
                            struct fh_group_inputs inputs, int64_t groups)
{
    alignas(FH_CACHE_LINE) char aside[FH_GROUP * sizeof(T)];
    for (; groups > 0; groups--) {
        char *made = inputs.streams ? aside : to;
        const TYPED(loose) *a = (const void *)inputs.data[0], *b = (const void *)inputs.data[1],
                           *c = (const void *)inputs.data[2], *d = (const void *)inputs.data[3];
        INDEPENDENT
        for (int i = 0; i < FH_GROUP; i++)
            if (gives_bool)
                made[i] = (char)(formula(a[i], b[i], c[i], d[i], 0) != 0);
            else
                ((TYPED(loose) *)made)[i] = formula(a[i], b[i], c[i], d[i], 0);
        to = end_group(to, made, gives_bool ? 1 : sizeof(T), inputs.streams);
        next_group(&inputs, sizeof(T));
    }
}

#ifdef IS_INTEGER
#define ON_INTEGERS DEFINE_KERNEL
#else
#define ON_FLOATS DEFINE_KERNEL
#define THROUGH_LIBRARY(name, function, argument, result)                                          \
    DEFINE_FORMULA(argument_##name, argument)                                                      \
    DEFINE_FORMULA(formula_##name, result)                                                         \
    static void TYPED(run_##name)(char *to, const struct fh_group_inputs *inputs, int64_t groups)  \
    {                                                                                              \
        TYPED(run_library)                                                                         \
        (TYPED(argument_##name), FH_MATH_##function, TYPED(formula_##name), to, *inputs, groups);  \
    }

FH_TEMPLATE int TYPED(is_extreme)(T limit, T y, T x, T scale)
{
    int is_past_limit = fabs(x) > limit * fabs(scale), overflows = fabs(y) == (T)INFINITY;
    return is_past_limit | overflows;
}

static __attribute__((noinline)) void TYPED(mend_extremes)(enum fh_math function, T limit, T *y,
                                                           const T *x, const TYPED(loose) * z)
{
    int extremes = 0;
    for (int i = 0; i < FH_GROUP; i++)
        extremes |= TYPED(is_extreme)(limit, y[i], x[i], function == FH_MATH_fmod ? z[i] : 1);
    for (int i = 0; extremes && i < FH_GROUP; i++)
        if (TYPED(is_extreme)(limit, y[i], x[i], function == FH_MATH_fmod ? z[i] : 1))
            y[i] = (T)fh_plain_math(function, x[i], z[i]);
}

FH_TEMPLATE void TYPED(run_library)(TYPED(formula) argument, enum fh_math function,
                                    TYPED(formula) formula, char *to, struct fh_group_inputs inputs,
                                    int64_t groups)
{
    alignas(FH_CACHE_LINE) T x[FH_GROUP], y[FH_GROUP];
    const T limit = fh_math_functions[function].TYPED(limit);
    alignas(FH_CACHE_LINE) char aside[FH_GROUP * sizeof(T)];
    for (; groups > 0; groups--) {
        char *made = inputs.streams ? aside : to;
        const TYPED(loose) *a = (const void *)inputs.data[0], *b = (const void *)inputs.data[1],
                           *c = (const void *)inputs.data[2], *d = (const void *)inputs.data[3];
        INDEPENDENT
        for (int i = 0; i < FH_GROUP; i++)
            x[i] = argument(a[i], b[i], c[i], d[i], 0);
        TYPED(call_library)(function, y, x, function >= FH_FIRST_OF_TWO ? (const char *)b : NULL);
        if (limit > 0)
            TYPED(mend_extremes)(function, limit, y, x, b);
        INDEPENDENT
        for (int i = 0; i < FH_GROUP; i++)
            ((TYPED(loose) *)made)[i] = formula(a[i], b[i], c[i], d[i], y[i]);
        to = end_group(to, made, sizeof(T), inputs.streams);
        next_group(&inputs, sizeof(T));
    }
}
#endif
#include "plan/formulas.def"

#undef T
#undef TYPED
#undef DEFINE_FORMULA
#undef DEFINE_KERNEL
