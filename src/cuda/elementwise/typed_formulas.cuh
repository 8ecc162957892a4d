/* One type's formulas, as an overload of `apply_formula`. The including file defines what
 * math/formulas/functions.h asks for. */

#ifdef IS_FLOAT
/* Not inline, since a pack would have eight copies of each long function. */
[[maybe_unused]] static __host__ __device__ __attribute__((noinline)) T
TYPED(call)(struct TYPED(library) *, fh_math function, T x, T z)
{
    switch (function) {
        FH_MATH_OF_ONE(CASE_OF_ONE)
        FH_MATH_OF_TWO(CASE_OF_TWO)
    default:
        return x;
    }
}
#endif

#include "math/formulas/functions.h"

[[maybe_unused]] FH_DEVICE T apply_formula(fh_formula formula, const T *x)
{
    switch (formula) {
#define ROW(name, function, count, form)                                                           \
    case FH_##name:                                                                                \
        return TYPED(apply_##name)(nullptr, x);
#include "math/formulas/table.h"
    case FH_SELECT:
        return x[0] != T{} ? x[1] : x[2];
    default:
        return x[0];
    }
}

#undef T
#undef TYPED
