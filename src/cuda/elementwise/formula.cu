/* Elementwise programs, with one interpreting kernel for each type that they compute in. A warp
 * takes the same branch of each switch, and a kernel for each formula and dtype would take many
 * minutes to build. */
#include "cuda/elementwise/unary.cuh"
#include "cuda/numbers.cuh"
#include "math/random.h"

/* One formula serves signed, unsigned and floating types. */
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#ifdef __CUDACC__
#pragma nv_diag_suppress unsigned_compare_with_zero, unsigned_compare_with_negative
#endif

namespace foothill
{
namespace
{

using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::ceil,
    std::copysign, std::cos, std::cosh, std::erf, std::erfc, std::exp, std::exp2, std::expm1,
    std::fabs, std::floor, std::fma, std::fmod, std::log, std::log10, std::log1p, std::log2,
    std::pow, std::rint, std::sin, std::sinh, std::sqrt, std::tan, std::tanh, std::trunc;

#define CASE_OF_ONE(name)                                                                          \
    case FH_MATH_##name:                                                                           \
        return name(x);
#define CASE_OF_TWO(name)                                                                          \
    case FH_MATH_##name:                                                                           \
        return name(x, z);

struct library_f32;
struct library_f64;

#define IS_FLOAT
#define T float
#define TYPED(name) name##_f32
#include "cuda/elementwise/typed_formulas.cuh"
#define T double
#define TYPED(name) name##_f64
#include "cuda/elementwise/typed_formulas.cuh"
#undef IS_FLOAT

/* Narrower integers give the same results in 64 bits, once those are wrapped. */
#define IS_INTEGER
#define T int64_t
#define TYPED(name) name##_i64
#include "cuda/elementwise/typed_formulas.cuh"
#define T uint64_t
#define TYPED(name) name##_u64
#include "cuda/elementwise/typed_formulas.cuh"
#undef IS_INTEGER

#define IS_COMPLEX
#define T fh_complex
#define TYPED(name) name##_c128
#include "cuda/elementwise/typed_formulas.cuh"
#undef IS_COMPLEX

/* An EXACT formula, as an operation for the kernels of a copy. */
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

/* An index that is no constant would move an array out of the GPU's registers. */
template <class T, int N> FH_DEVICE T pick(const T (&items)[N], int index)
{
    T item = items[0];
#pragma unroll
    for (int i = 1; i < N; i++)
        item = index == i ? items[i] : item;
    return item;
}

template <class T> struct program_kernel {
    using offset_list = int64_t[FH_MAX_PROGRAM_OPERANDS];

    int count;
    fh_instruction instructions[FH_MAX_INSTRUCTIONS];
    aclDataType rounds_to[FH_MAX_INSTRUCTIONS]; /* the formula's dtype, or BOOL for a test */
    typed_memory operands[FH_MAX_PROGRAM_OPERANDS];
    int64_t iota_starts[FH_MAX_PROGRAM_OPERANDS];
    offset_calculator<FH_MAX_PROGRAM_OPERANDS> calculator;

    FH_DEVICE fh_number input(const fh_instruction &instruction, int i, const offset_list &offsets,
                              const T (&registers)[FH_REGISTERS]) const
    {
        const fh_formula_input &given = instruction.inputs[i];
        aclDataType through =
            instruction.formula == FH_SELECT && i == 0 ? ACL_BOOL : instruction.dtype;
        if (given.operand == 0)
            return fh_number_of(given.dtype, given.constant);
        if (given.operand < 0)
            return typed_memory::rounded(number_from(pick(registers, ~given.operand)), given.dtype,
                                         through);
        int64_t offset = pick(offsets, given.operand);
        if (operands[given.operand].data)
            return operands[given.operand].read(offset, through);
        offset += iota_starts[given.operand];
        if (!given.is_random)
            return fh_signed_number(given.dtype == ACL_BOOL ? offset >= 0 : offset);
        fh_random_bits bits = fh_philox(given.constant.x64[0], given.constant.x64[1], offset);
        return fh_double_number(
            given.dtype == ACL_FLOAT ? fh_random_float(bits) : fh_random_double(bits), 0);
    }

    FH_DEVICE void run(place here) const
    {
        if (here.item() >= calculator.count)
            return;
        offset_list offsets;
        calculator.locate(here.item(), offsets);
        T registers[FH_REGISTERS] = {};
#pragma unroll 1
        for (int number = 0; number < count; number++) {
            const fh_instruction &instruction = instructions[number];
            T x[FH_MAX_INPUTS] = {};
#pragma unroll 1
            for (int i = instruction.input_count - 1; i >= 0; i--) {
#pragma unroll
                for (int k = FH_MAX_INPUTS - 1; k > 0; k--)
                    x[k] = x[k - 1];
                x[0] = as<T>(input(instruction, i, offsets, registers));
            }
            aclDataType dtype = instruction.result_dtype;
            fh_element result = fh_element_of(
                dtype, typed_memory::rounded(number_from(apply_formula(instruction.formula, x)),
                                             dtype, rounds_to[number]));
            if (instruction.result >= 0) {
                operands[instruction.result].write_value(pick(offsets, instruction.result), result);
                continue;
            }
            T kept = as<T>(fh_number_of(dtype, result));
#pragma unroll
            for (int i = 0; i < FH_REGISTERS; i++)
                registers[i] = ~instruction.result == i ? kept : registers[i];
        }
    }
};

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

int run_formula(const stream_context &context, const fh_step &step)
{
    const fh_program &program = step.program;
    if (fh_is_exact_unary(&program))
        return run_exact(context, step);
    auto run = [&](auto type) {
        program_kernel<decltype(type)> kernel{
            program.count,
            {},
            {},
            {},
            {},
            offset_calculator<FH_MAX_PROGRAM_OPERANDS>(step.layouts[0], step.operand_count)};
        for (int i = 0; i < program.count; i++) {
            const fh_instruction &instruction = kernel.instructions[i] = program.instructions[i];
            kernel.rounds_to[i] = fh_gives_bool(instruction.formula) ? ACL_BOOL : instruction.dtype;
        }
        for (int i = 0; i < step.operand_count; i++)
            if (step.operands[i].access)
                kernel.operands[i] = typed_memory(step.operands[i].view);
            else
                kernel.iota_starts[i] = step.operands[i].view.offset;
        return launch(context, blocks_for(kernel.calculator.count), kernel);
    };
    return program.dtype == ACL_UINT64 ? run(uint64_t{}) : with_computing_type(program.dtype, run);
}

} // namespace

const step_kernels formula_step = {run_formula};

} // namespace foothill
