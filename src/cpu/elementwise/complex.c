#include "cpu/elementwise/complex.h"

#include <tgmath.h>

typedef double _Complex fh_complex;
#define FH_COMPLEX(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))
#define FH_RE creal
#define FH_IM cimag
#include "plan/complex.h"

void fh_run_complex(enum fh_formula formula, char *to, const struct fh_group_inputs *inputs,
                    int64_t groups)
{
    bool gives_bool = fh_gives_bool(formula);
    for (int64_t i = 0; i < groups * FH_GROUP; i++) {
        fh_complex x[FH_MAX_INPUTS];
        for (int k = 0; k < FH_MAX_INPUTS; k++)
            memcpy(&x[k], inputs->data[k] + (inputs->is_uniform[k] ? 0 : i * sizeof x[k]),
                   sizeof x[k]);
        if (gives_bool) {
            to[i] = (char)fh_complex_test(formula, x[0], x[1]);
        } else {
            fh_complex result = fh_complex_value(formula, x[0], x[1], x[2], x[3]);
            memcpy(to + i * sizeof result, &result, sizeof result);
        }
    }
}
