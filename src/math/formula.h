/* The formulas: functions of one element of each of a few inputs. math/formulas/ defines them. */
#pragma once

#include "base/dtype.h"
#include "math/inline_math.h"
#include "math/random.h"
#include "math/update.h"

enum fh_formula {
    /* These two only move elements, so they work on the step's dtype as it is. */
    FH_IDENTITY,
    FH_SELECT, /* a ? b : c, where a is a bool */
#define DECLARE(dtypes, name, function, inputs, form) FH_##name,
#include "math/formulas/table.h"
    FH_FORMULA_COUNT
};

/* The functions of a back end's library: ROW(name). For float, the inline ones are our own. */
// clang-format off
#define FH_INLINE_MATH(ROW) ROW(exp) ROW(log) ROW(tanh) ROW(erf)
#define FH_LIBRARY_MATH(ROW) \
    ROW(exp2) ROW(expm1) ROW(log2) ROW(log10) ROW(log1p) ROW(sin) ROW(cos) ROW(tan) ROW(asin) \
    ROW(acos) ROW(atan) ROW(sinh) ROW(cosh) ROW(asinh) ROW(acosh) ROW(atanh) ROW(erfc)
#define FH_MATH_OF_ONE(ROW) FH_INLINE_MATH(ROW) FH_LIBRARY_MATH(ROW)
#define FH_MATH_OF_TWO(ROW) ROW(atan2) ROW(pow) ROW(fmod)
#define FH_MATH_FUNCTIONS(ROW) FH_MATH_OF_ONE(ROW) FH_MATH_OF_TWO(ROW)
// clang-format on

#define FH_MATH_CONSTANT(name) FH_MATH_##name,
enum fh_math { FH_MATH_FUNCTIONS(FH_MATH_CONSTANT) FH_MATH_COUNT, FH_FIRST_OF_TWO = FH_MATH_atan2 };

enum { FH_MAX_INPUTS = 6 };

/* The number 1, defined in another file so that compilers cannot fold it away. */
extern const float fh_one;

/* The forms of a formula's function, which formulas/table.h describes. */
enum fh_form {
    FH_FORM_PLAIN = 0,
    FH_FORM_CHEAP = 1 << 0,
    FH_FORM_TEST = 1 << 1,
    FH_FORM_CALLS = 1 << 2,
    FH_FORM_EXACT = 1 << 3 | FH_FORM_CHEAP,
    FH_FORM_INLINE = FH_FORM_CALLS | FH_FORM_CHEAP,
};

struct fh_formula_info {
    fh_dtype_set dtypes;
    int input_count;
    enum fh_form form;
};

static inline struct fh_formula_info fh_formula_info_of(enum fh_formula formula)
{
    static const struct fh_formula_info info[] = {
        {FH_ALL, 1, FH_FORM_PLAIN},
        {FH_ALL, 3, FH_FORM_PLAIN},
#define DECLARE(dtypes, name, function, inputs, form) {dtypes, inputs, FH_FORM_##form},
#include "math/formulas/table.h"
    };
    return info[formula];
}

static inline bool fh_formula_takes(enum fh_formula formula, aclDataType dtype)
{
    return fh_dtype_in(dtype, fh_formula_info_of(formula).dtypes);
}

static inline int fh_input_count(enum fh_formula formula)
{
    return fh_formula_info_of(formula).input_count;
}

static inline bool fh_gives_bool(enum fh_formula formula)
{
    return fh_formula_info_of(formula).form & FH_FORM_TEST;
}

static inline bool fh_is_transcendental(enum fh_formula formula)
{
    return fh_formula_info_of(formula).form & FH_FORM_CALLS;
}

static inline bool fh_needs_library(enum fh_formula formula, aclDataType dtype)
{
    bool is_inline = fh_formula_info_of(formula).form == FH_FORM_INLINE;
    return fh_is_transcendental(formula) &&
           fh_dtype_in(dtype, is_inline ? FH_F64 : FH_FLT | FH_F64);
}

/* These are macros because they serve every type. The first two pass a NaN on. */
#define FH_GREATER(a, b) ((((a) > (b)) | FH_IS_NAN(a)) ? (a) : (b))
#define FH_LESSER(a, b) ((((a) < (b)) | FH_IS_NAN(a)) ? (a) : (b))
#define FH_IS_NAN(a) ((a) != (a))

FH_ELEMENT int64_t fh_integer_power(int64_t base, int64_t exponent)
{
    if (exponent < 0)
        return base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0;
    uint64_t result = 1;
    for (uint64_t square = (uint64_t)base; exponent > 0; exponent /= 2, square *= square)
        result *= exponent % 2 ? square : 1;
    return (int64_t)result;
}
