/* The formulas on floats. */
#include ISA_HEADER

#include <tgmath.h>

#include "cpu/kernels/formulas.h"
#include "cpu/kernels/halves.h"
#include "cpu/kernels/library.h"

#define T float
#define TYPED(name) name##_f32
#include "cpu/kernels/typed_formulas.h"

#define T double
#define TYPED(name) name##_f64
#include "cpu/kernels/typed_formulas.h"

/* The cheap formulas widen and round in registers, since passes over a buffer would take longer
 * than they do. */
FH_TEMPLATE void run_on_halves(formula_f32 formula, bool is_bf16, char *to,
                               struct fh_group_inputs inputs, int64_t groups)
{
    if ((formula == formula_NEG_f32 || formula == formula_ABS_f32) && !inputs.is_uniform[0]) {
#pragma GCC unroll 4
        for (int64_t done = 0; done < groups * FH_GROUP * 2; done += VECTOR_BYTES) {
            word_vector bits = (word_vector)load(inputs.data[0] + done);
            bits = formula == formula_NEG_f32 ? bits ^ 0x80008000 : bits & 0x7fff7fff;
            store_or_stream(to + done, (vector)bits, inputs.streams);
        }
        return;
    }
    for (int64_t done = 0; done < groups * FH_GROUP * 2; done += VECTOR_BYTES) {
        float_vector results[2];
#pragma GCC unroll 2
        for (int part = 0; part < 2; part++) {
            float x[FH_MAX_INPUTS][FLOAT_LANES], result[FLOAT_LANES];
#pragma GCC unroll 4
            for (int i = 0; i < FH_MAX_INPUTS; i++) {
                float_vector v = inputs.is_uniform[i]
                                     ? (float_vector)load(inputs.data[i])
                                     : load_half(inputs.data[i] + done, is_bf16, part);
                memcpy(x[i], &v, sizeof v);
            }
#pragma GCC unroll 1
            for (int i = 0; i < FLOAT_LANES; i++)
                result[i] = formula(x[0][i], x[1][i], x[2][i], x[3][i], 0);
            memcpy(&results[part], result, sizeof result);
        }
        store_or_stream(to + done, narrow_halves(is_bf16, results), inputs.streams);
    }
}

#ifdef IS_PORTABLE
#define FUSES(name) false
#else
#define FUSES(name) !GIVES_BOOL_##name
#endif

#define DEFINE_HALF_KERNEL(name, suffix, is_bf16)                                                  \
    static inline void run_##name##_##suffix(char *to, const struct fh_group_inputs *inputs,       \
                                             int64_t groups)                                       \
    {                                                                                              \
        run_on_halves(formula_##name##_f32, is_bf16, to, *inputs, groups);                         \
    }
#define ON_FLOATS(name, result)                                                                    \
    DEFINE_HALF_KERNEL(name, f16, false) DEFINE_HALF_KERNEL(name, bf16, true)
#include "plan/formulas.def"

/* Exact, since no tensor has 2^53 elements. */
static void count_from(double *to, int64_t first, int64_t step, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = (double)first + (double)step * i;
}

const struct fh_float_kernels OF_ISA(floats) = {
#define WIDE_KERNELS(name) .f32[FH_##name] = run_##name##_f32, .f64[FH_##name] = run_##name##_f64,
#define THROUGH_LIBRARY(name, function, argument, result) WIDE_KERNELS(name)
#define ON_FLOATS(name, result)                                                                    \
    WIDE_KERNELS(name).f16[FH_##name] = FUSES(name) ? run_##name##_f16 : NULL,                     \
    .bf16[FH_##name] = FUSES(name) ? run_##name##_bf16 : NULL,
#include "plan/formulas.def"
    .count = count_from,
    .sleef_suffix = SLEEF_SUFFIX,
    .sleef_bytes = sizeof(library_f32) == sizeof(float) ? 0 : VECTOR_BYTES,
};
