/* The kernels of one type's formulas, as the table TYPED(kernels). The including file defines what
 * math/formulas/functions.h asks for. */

typedef T TYPED(loose) __attribute__((aligned(1), may_alias));

/* One element's way through a formula. The results of its first `known` calls are there already,
 * and the next call is noted. Once inlined, nothing is left of this but the arguments and the
 * results. */
struct TYPED(library) {
    int known;
    const T *results; /* a group apart */
    int made;
    enum fh_math function;
    T x, z;
};

FH_TEMPLATE T TYPED(call)(struct TYPED(library) * library, enum fh_math function, T x, T z)
{
    int call = library->made++;
    if (call == library->known) {
        library->function = function;
        library->x = x;
        library->z = z;
    }
    return (T)(call < library->known ? library->results[call * FH_GROUP] : 0);
}

#include "math/formulas/functions.h"

struct TYPED(formula) {
    T (*apply)(LIBRARY *library, const T *x);
    int input_count;
    enum fh_form form;
};

FH_TEMPLATE void TYPED(load_inputs)(T *x, int count, const struct fh_group_inputs *inputs, int i)
{
#pragma GCC unroll 6
    for (int k = 0; k < count; k++)
        x[k] = ((const TYPED(loose) *)inputs->data[k])[i];
}

#ifdef IS_FLOAT
FH_TEMPLATE int TYPED(is_extreme)(T limit, T y, T x, T scale)
{
    int is_past_limit = fabs(x) > limit * fabs(scale), overflows = fabs(y) == (T)INFINITY;
    return is_past_limit | overflows;
}

static __attribute__((noinline)) void TYPED(mend_extremes)(enum fh_math function, T limit, T *y,
                                                           const T *x, const T *z)
{
    int extremes = 0;
    for (int i = 0; i < FH_GROUP; i++)
        extremes |= TYPED(is_extreme)(limit, y[i], x[i], function == FH_MATH_fmod ? z[i] : 1);
    for (int i = 0; extremes && i < FH_GROUP; i++)
        if (TYPED(is_extreme)(limit, y[i], x[i], function == FH_MATH_fmod ? z[i] : 1))
            y[i] = (T)fh_plain_math(function, x[i], z[i]);
}

/* Makes a formula's next call for a whole group, if it has one. Returns how many are then known. */
FH_TEMPLATE int TYPED(make_call)(struct TYPED(formula) formula, int known, T *results,
                                 const struct fh_group_inputs *inputs)
{
    alignas(FH_CACHE_LINE) T x[FH_GROUP], z[FH_GROUP];
    T given[FH_MAX_INPUTS];
    LIBRARY first = {.known = known, .results = results};
    TYPED(load_inputs)(given, formula.input_count, inputs, 0);
    formula.apply(&first, given);
    if (first.made == known)
        return known;
    bool has_two = first.function >= FH_FIRST_OF_TWO;
    INDEPENDENT
    for (int i = 0; i < FH_GROUP; i++) {
        LIBRARY library = {.known = known, .results = results + i};
        TYPED(load_inputs)(given, formula.input_count, inputs, i);
        formula.apply(&library, given);
        FH_ASSERT(library.function == first.function);
        x[i] = library.x;
        if (has_two)
            z[i] = library.z;
    }
    T *y = results + known * FH_GROUP, limit = fh_math_functions[first.function].TYPED(limit);
    TYPED(call_library)(first.function, y, x, has_two ? (const char *)z : NULL, sizeof x);
    if (limit > 0)
        TYPED(mend_extremes)(first.function, limit, y, x, has_two ? z : x);
    return known + 1;
}
#endif

/* `scalars` is NULL, or has the values of all the inputs after the first. */
FH_TEMPLATE void TYPED(loop)(struct TYPED(formula) formula, char *to, struct fh_group_inputs inputs,
                             const T *scalars, int64_t groups)
{
    enum { MOST_CALLS = 3 };
    alignas(FH_CACHE_LINE) char aside[FH_GROUP * sizeof(T)];
    alignas(FH_CACHE_LINE) T results[MOST_CALLS * FH_GROUP];
    for (; groups > 0; groups--) {
        char *made = inputs.streams ? aside : to;
        int known = 0;
#ifdef IS_FLOAT
        if (formula.form & FH_FORM_CALLS) {
            known = TYPED(make_call)(formula, 0, results, &inputs);
            known = known == 1 ? TYPED(make_call)(formula, 1, results, &inputs) : known;
            known = known == 2 ? TYPED(make_call)(formula, 2, results, &inputs) : known;
        }
#endif
        INDEPENDENT
        for (int i = 0; i < FH_GROUP; i++) {
            T x[FH_MAX_INPUTS];
            LIBRARY library = {.known = known, .results = results + i};
            TYPED(load_inputs)(x, formula.input_count, &inputs, i);
#pragma GCC unroll 6
            for (int k = 1; k < formula.input_count; k++)
                x[k] = (T)(scalars ? scalars[k] : x[k]);
            T result = formula.apply(&library, x);
            FH_ASSERT(library.made == known);
            if (formula.form & FH_FORM_TEST)
                made[i] = (char)(result != 0);
            else
                ((TYPED(loose) *)made)[i] = result;
        }
        to = end_group(to, made, formula.form & FH_FORM_TEST ? 1 : sizeof(T), inputs.streams);
        next_group(&inputs, formula.input_count, sizeof(T));
    }
}

/* With several scalars, as in a clamp, loading and testing them would outweigh the work. */
FH_TEMPLATE void TYPED(run)(struct TYPED(formula) formula, char *to, struct fh_group_inputs inputs,
                            int64_t groups)
{
#ifdef IS_FLOAT
    bool has_scalars = IS_SINGLE && formula.form == FH_FORM_CHEAP && formula.input_count > 2;
#pragma GCC unroll 6
    for (int k = 1; k < formula.input_count; k++)
        has_scalars = has_scalars && inputs.is_uniform[k];
    if (has_scalars) {
        T scalars[FH_MAX_INPUTS];
        TYPED(load_inputs)(scalars, formula.input_count, &inputs, 0);
        TYPED(loop)(formula, to, inputs, scalars, groups);
        return;
    }
#endif
    TYPED(loop)(formula, to, inputs, NULL, groups);
}

#define ROW(name, function, count, form)                                                           \
    static void TYPED(run_##name)(char *to, const struct fh_group_inputs *inputs, int64_t groups)  \
    {                                                                                              \
        struct TYPED(formula) formula = {TYPED(apply_##name), count, FH_FORM_##form};              \
        TYPED(run)(formula, to, *inputs, groups);                                                  \
    }
#include "math/formulas/table.h"

static const fh_formula_kernel TYPED(kernels)[FH_FORMULA_COUNT] = {
#define ROW(name, function, count, form) [FH_##name] = TYPED(run_##name),
#include "math/formulas/table.h"
};

#undef T
#undef TYPED
