/* The formulas on floats. */
#include ISA_HEADER

#include <tgmath.h>

#include "cpu/kernels/formulas.h"
#include "cpu/kernels/halves.h"
#include "cpu/kernels/library.h"
#include "math/random.h"

#define IS_FLOAT

#define T float
#define TYPED(name) name##_f32
#include "cpu/kernels/typed_formulas.h"

#define T double
#define TYPED(name) name##_f64
#include "cpu/kernels/typed_formulas.h"

/* The cheap formulas widen and round in registers, since passes over a buffer would take longer
 * than they do. */
FH_TEMPLATE void loop_on_halves(struct formula_f32 formula, bool is_bf16, char *to,
                                struct fh_group_inputs inputs, int64_t groups)
{
    if ((formula.apply == apply_NEG_f32 || formula.apply == apply_ABS_f32) &&
        !inputs.is_uniform[0]) {
#pragma GCC unroll 4
        for (int64_t done = 0; done < groups * FH_GROUP * 2; done += VECTOR_BYTES) {
            word_vector bits = (word_vector)load(inputs.data[0] + done);
            bits = formula.apply == apply_NEG_f32 ? bits ^ 0x80008000 : bits & 0x7fff7fff;
            store_or_stream(to + done, (vector)bits, inputs.streams);
        }
        return;
    }
    for (int64_t done = 0; done < groups * FH_GROUP * 2; done += VECTOR_BYTES) {
        float_vector results[2];
#pragma GCC unroll 2
        for (int part = 0; part < 2; part++) {
            float x[FH_MAX_INPUTS][FLOAT_LANES], result[FLOAT_LANES];
#pragma GCC unroll 6
            for (int i = 0; i < formula.input_count; i++) {
                float_vector v = inputs.is_uniform[i]
                                     ? (float_vector)load(inputs.data[i])
                                     : load_half(inputs.data[i] + done, is_bf16, part);
                memcpy(x[i], &v, sizeof v);
            }
#pragma GCC unroll 1
            for (int i = 0; i < FLOAT_LANES; i++) {
                float given[FH_MAX_INPUTS];
#pragma GCC unroll 6
                for (int k = 0; k < formula.input_count; k++)
                    given[k] = x[k][i];
                result[i] = formula.apply(NULL, given);
            }
            memcpy(&results[part], result, sizeof result);
        }
        store_or_stream(to + done, narrow_halves(is_bf16, formula.form == FH_FORM_INLINE, results),
                        inputs.streams);
    }
}

/* Tensors alone, and a tensor with scalars, get loops that have no branches. */
FH_TEMPLATE void run_on_halves(struct formula_f32 formula, bool is_bf16, char *to,
                               struct fh_group_inputs inputs, int64_t groups)
{
    struct fh_group_inputs usual = inputs;
    int uniforms = 0;
    usual.streams = false;
#pragma GCC unroll 6
    for (int i = 0; i < formula.input_count; i++) {
        uniforms |= inputs.is_uniform[i] << i;
        usual.is_uniform[i] = i > 0;
    }
    if (!inputs.streams && uniforms == (1 << formula.input_count) - 2) {
        loop_on_halves(formula, is_bf16, to, usual, groups);
    } else if (!inputs.streams && uniforms == 0 && formula.input_count == 2) {
        usual.is_uniform[1] = false;
        loop_on_halves(formula, is_bf16, to, usual, groups);
    } else {
        loop_on_halves(formula, is_bf16, to, inputs, groups);
    }
}

#ifdef IS_PORTABLE
#define FUSES(form) false
#else
#define FUSES(form) (FH_FORM_##form & FH_FORM_CHEAP)
#endif

/* Those that no table lists are never compiled. */
#define DEFINE_HALF_KERNEL(name, count, form, suffix, is_bf16)                                     \
    static inline void run_##name##_##suffix(char *to, const struct fh_group_inputs *inputs,       \
                                             int64_t groups)                                       \
    {                                                                                              \
        struct formula_f32 formula = {apply_##name##_f32, count, form};                            \
        run_on_halves(formula, is_bf16, to, *inputs, groups);                                      \
    }
#define ROW(name, function, count, form)                                                           \
    DEFINE_HALF_KERNEL(name, count, FH_FORM_##form, f16, false)                                    \
    DEFINE_HALF_KERNEL(name, count, FH_FORM_##form, bf16, true)
#include "math/formulas/table.h"

/* Exact, since no tensor has 2^53 elements. */
static void count_from(double *to, int64_t first, int64_t step, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = (double)first + (double)step * i;
}

static void draw(char *to, int64_t first, int64_t step, int count,
                 const struct fh_formula_input *input)
{
    uint64_t seed = input->constant.x64[0], sequence = input->constant.x64[1];
    uint64_t offset = (uint64_t)first;
    if (input->dtype == ACL_FLOAT)
        for (int i = 0; i < count; i++, offset += (uint64_t)step)
            ((loose_f32 *)to)[i] = fh_random_float(fh_philox(seed, sequence, offset));
    else
        for (int i = 0; i < count; i++, offset += (uint64_t)step)
            ((loose_f64 *)to)[i] = fh_random_double(fh_philox(seed, sequence, offset));
}

const struct fh_float_kernels OF_ISA(floats) = {
    .f32 = kernels_f32,
    .f64 = kernels_f64,
#define ROW(name, function, count, form)                                                           \
    .f16[FH_##name] = FUSES(form) ? run_##name##_f16 : NULL,                                       \
    .bf16[FH_##name] = FUSES(form) ? run_##name##_bf16 : NULL,
#include "math/formulas/table.h"
    .draw = draw,
    .count = count_from,
    .sleef_suffix = SLEEF_SUFFIX,
    .sleef_bytes = sizeof(library_f32) == sizeof(float) ? 0 : VECTOR_BYTES,
};
