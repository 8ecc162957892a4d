/* An elementwise step, and what the rows of formulas.def are written with. */
#pragma once

#include "base/dtype.h"
#include "plan/update.h"

enum fh_formula {
    /* These two only move elements, so they work on the step's dtype as it is. */
    FH_IDENTITY,
    FH_SELECT, /* a ? b : c, where a is a bool */
#define DECLARE(name, gives_bool) FH_##name,
#include "plan/formulas.def"
    FH_FORMULA_COUNT
};

/* The functions of a back end's library: ROW(name, call). */
// clang-format off
#define FH_MATH_FUNCTIONS(ROW) \
    ROW(exp, exp(x)) ROW(exp2, exp2(x)) ROW(expm1, expm1(x)) ROW(log, log(x)) \
    ROW(log2, log2(x)) ROW(log10, log10(x)) ROW(log1p, log1p(x)) ROW(sin, sin(x)) \
    ROW(cos, cos(x)) ROW(tan, tan(x)) ROW(asin, asin(x)) ROW(acos, acos(x)) ROW(atan, atan(x)) \
    ROW(sinh, sinh(x)) ROW(cosh, cosh(x)) ROW(tanh, tanh(x)) ROW(asinh, asinh(x)) \
    ROW(acosh, acosh(x)) ROW(atanh, atanh(x)) ROW(erf, erf(x)) ROW(atan2, atan2(x, z)) \
    ROW(pow, pow(x, z)) ROW(fmod, fmod(x, z))
// clang-format on

#define FH_MATH_CONSTANT(name, call) FH_MATH_##name,
enum fh_math { FH_MATH_FUNCTIONS(FH_MATH_CONSTANT) FH_MATH_COUNT, FH_FIRST_OF_TWO = FH_MATH_atan2 };

enum { FH_MAX_INPUTS = 4 };

/* An operand that is not in memory is a counter. Each element of it is its own offset if its dtype
 * is INT64, and whether that is not negative if it is BOOL. */
struct fh_formula_input {
    int operand; /* 0 for a constant */
    aclDataType dtype;
    union fh_element constant;
    /* A counter whose elements are uniform in [0, 1), as FLOAT or DOUBLE. Each depends on its own
     * offset and on the seed and the sequence in constant.x64, and on nothing else. */
    bool is_random;
};

/* Tensors are converted to `dtype`, and a result that is no bool is rounded to it on its way to the
 * output. Constants go straight to the type that the formula computes in. */
struct fh_formula_step {
    enum fh_formula formula;
    aclDataType dtype;
    int input_count;
    int second_output; /* the operand for a formula's second result, or 0 */
    struct fh_formula_input inputs[FH_MAX_INPUTS];
};

static inline bool fh_gives_bool(enum fh_formula formula)
{
    static const bool answers[] = {
        false,
        false,
#define DECLARE(name, gives_bool) gives_bool,
#include "plan/formulas.def"
    };
    return answers[formula];
}

static inline bool fh_needs_library(enum fh_formula formula)
{
#define THROUGH_LIBRARY(name, function, argument, result) formula == FH_##name ||
    return
#include "plan/formulas.def"
        false;
}

/* These are macros because they serve every T. The first two pass a NaN on. */
#define FH_GREATER(a, b) ((((a) > (b)) | FH_IS_NAN(a)) ? (a) : (b))
#define FH_LESSER(a, b) ((((a) < (b)) | FH_IS_NAN(a)) ? (a) : (b))
#define FH_IS_NAN(a) ((a) != (a))
#define FH_SIGNS_DIFFER(rest, b) (((rest) != 0) & (((rest) < 0) != ((b) < 0)))

/* Dividing by 0 gives 0 and leaves all of a, and the most negative number over -1 wraps. Up to 32
 * bits a floating division is exact enough, and unlike an integer one it has vector instructions.
 */
#define FH_DIVISOR(b) ((((b) == 0) | (((b) < 0) & ((b) + 1 == 0))) ? 1 : (b))
#define FH_PLAIN_QUOTIENT(a, b)                                                                    \
    (sizeof(T) <= 2   ? (T)(int32_t)((float)(a) / (float)(b))                                      \
     : sizeof(T) == 4 ? (T)((double)(a) / (double)(b))                                             \
                      : (T)((a) / (b)))
#define FH_QUOTIENT(a, b)                                                                          \
    (T)(FH_PLAIN_QUOTIENT(a, FH_DIVISOR(b)) * (FH_DIVISOR(b) == (b) ? 1 : (b)))
#define FH_REST(a, b) (T)((a)-FH_QUOTIENT(a, b) * (b))

FH_ELEMENT int64_t fh_integer_power(int64_t base, int64_t exponent)
{
    if (exponent < 0)
        return base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0;
    uint64_t result = 1;
    for (uint64_t square = (uint64_t)base; exponent > 0; exponent /= 2, square *= square)
        result *= exponent % 2 ? square : 1;
    return (int64_t)result;
}

/* Ties go to an even multiple. `unit` is even, or 0 for one too large to hold. */
FH_ELEMENT int64_t fh_nearest_multiple(int64_t value, int64_t unit)
{
    if (unit <= 0)
        return 0;
    int64_t units = value / unit, rest = value % unit, distance = rest < 0 ? -rest : rest;
    if (distance > unit / 2 || (distance == unit / 2 && units % 2 != 0))
        units += value < 0 ? -1 : 1;
    return (int64_t)((uint64_t)units * (uint64_t)unit);
}
