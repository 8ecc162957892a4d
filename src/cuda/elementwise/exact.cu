/* Frac and the other EXACT formulas, which run on the kernels of a copy. */
#include "cuda/elementwise/formulas.cuh"
#include "cuda/elementwise/unary.cuh"

namespace foothill
{
namespace
{

struct library_f32;

#define IS_FLOAT
#define T float
#define TYPED(name) name##_f32
#include "cuda/elementwise/typed_formulas.cuh"
#undef IS_FLOAT

template <aclDataType DTYPE> struct exact_formula {
    static constexpr int WIDTH = DTYPE == ACL_FLOAT ? 4 : 2;
    static constexpr bool READS = true;
    fh_formula formula;

    FH_DEVICE float on_float(float x) const
    {
        switch (formula) {
#define EXACT_ROW(name, function)                                                                  \
    case FH_##name:                                                                                \
        return function##_f32(x);
#include "math/formulas/table.h"
        default:
            return x;
        }
    }

    FH_DEVICE uint32_t on_half(uint16_t half) const
    {
        return DTYPE == ACL_FLOAT16 ? fh_float_to_f16(on_float(fh_f16_to_float(half)))
                                    : fh_float_to_bf16(on_float(fh_bf16_to_float(half)));
    }

    template <int N> FH_DEVICE vec<N> operator()(vec<N> value) const
    {
#pragma unroll
        for (auto &word : value.words)
            if (DTYPE == ACL_FLOAT)
                word = fh_float_bits(on_float(fh_bits_float(word)));
            else
                word = on_half(word) | (N > 2 ? on_half(uint32_t{word} >> 16) << 16 : 0);
        return value;
    }
};

} // namespace

int run_exact(const stream_context &context, const fh_step &step)
{
    const fh_instruction &only = *step.program.instructions;
    auto run = [&](auto operation) {
        return run_operation(context, operation, fh_view_data(fh_step_output(&step)),
                             fh_view_data(fh_step_input(&step)), step.layouts[0]);
    };
    if (only.dtype == ACL_FLOAT)
        return run(exact_formula<ACL_FLOAT>{only.formula});
    return only.dtype == ACL_FLOAT16 ? run(exact_formula<ACL_FLOAT16>{only.formula})
                                     : run(exact_formula<ACL_BF16>{only.formula});
}

} // namespace foothill
