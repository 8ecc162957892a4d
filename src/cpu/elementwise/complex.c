#include "cpu/elementwise/complex.h"

#include <tgmath.h>

#include "math/number.h"

typedef double _Complex fh_complex;
#define FH_COMPLEX(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))
#define FH_RE creal
#define FH_IM cimag
#include "math/formulas/complex.h"

#define IS_COMPLEX
#define T fh_complex
#define TYPED(name) name##_c128
#include "math/formulas/functions.h"

/*
 * Loads by parts, since store forwarding stalls on a number that is stored whole and loaded in
 * parts.
 */
FH_TEMPLATE T load(const char *from, int64_t i)
{
    return FH_COMPLEX(((const fh_f64 *)from)[2 * i], ((const fh_f64 *)from)[2 * i + 1]);
}

FH_TEMPLATE void store(char *to, int64_t i, T value)
{
    ((fh_f64 *)to)[2 * i] = FH_RE(value);
    ((fh_f64 *)to)[2 * i + 1] = FH_IM(value);
}

FH_TEMPLATE void run(T (*formula)(LIBRARY *, const T *), int input_count, enum fh_form form,
                     char *to, struct fh_group_inputs inputs, int64_t groups)
{
    for (int64_t i = 0; i < groups * FH_GROUP; i++) {
        T x[FH_MAX_INPUTS];
        for (int k = 0; k < input_count; k++)
            x[k] = load(inputs.data[k], inputs.is_uniform[k] ? 0 : i);
        T result = formula(NULL, x);
        if (form & FH_FORM_TEST)
            to[i] = (char)(result != 0);
        else
            store(to, i, result);
    }
}

#define ROW(name, function, count, form)                                                           \
    static void run_##name(char *to, const struct fh_group_inputs *inputs, int64_t groups)         \
    {                                                                                              \
        run(apply_##name##_c128, count, FH_FORM_##form, to, *inputs, groups);                      \
    }
#include "math/formulas/table.h"

const fh_formula_kernel fh_complex_kernels[FH_FORMULA_COUNT] = {
#define ROW(name, function, count, form) [FH_##name] = run_##name,
#include "math/formulas/table.h"
};
