/* Elementwise programs in any layout, with one interpreting kernel for each type that they compute
 * in. A warp takes the same branch of each switch, and a kernel for each formula and dtype would
 * take many minutes to build. */
#include "cuda/elementwise/formulas.cuh"
#include "cuda/packs.cuh"

namespace foothill
{
namespace
{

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

template <class T> struct program_kernel {
    using offset_list = int64_t[FH_MAX_PROGRAM_OPERANDS];

    int64_t first;
    int count;
    fh_instruction instructions[FH_MAX_INSTRUCTIONS];
    aclDataType rounds_to[FH_MAX_INSTRUCTIONS];
    typed_memory operands[FH_MAX_PROGRAM_OPERANDS];
    int64_t iota_starts[FH_MAX_PROGRAM_OPERANDS];
    offset_calculator<FH_MAX_PROGRAM_OPERANDS> calculator;

    FH_DEVICE fh_number input(const fh_instruction &instruction, int i, const offset_list &offsets,
                              const T (&registers)[FH_REGISTERS]) const
    {
        const fh_formula_input &given = instruction.inputs[i];
        aclDataType through = input_rounding(instruction, i);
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
        if (first + here.item() >= calculator.count)
            return;
        offset_list offsets;
        calculator.locate(first + here.item(), offsets);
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

int run_formula(const stream_context &context, const fh_step &step)
{
    const fh_program &program = step.program;
    if (fh_is_exact_unary(&program))
        return run_exact(context, step);
    int64_t first = takes_packs(step) ? fh_step_count(&step) / PACK * PACK : 0;
    if (first > 0)
        FH_TRY(run_on_packs(context, step));
    if (first == fh_step_count(&step))
        return 0;
    auto run = [&](auto type) {
        program_kernel<decltype(type)> kernel{
            first,
            program.count,
            {},
            {},
            {},
            {},
            offset_calculator<FH_MAX_PROGRAM_OPERANDS>(step.layouts[0], step.operand_count)};
        for (int i = 0; i < program.count; i++) {
            const fh_instruction &instruction = kernel.instructions[i] = program.instructions[i];
            kernel.rounds_to[i] = result_rounding(instruction);
        }
        for (int i = 0; i < step.operand_count; i++)
            if (step.operands[i].access)
                kernel.operands[i] = typed_memory(step.operands[i].view);
            else
                kernel.iota_starts[i] = step.operands[i].view.offset;
        return launch(context, blocks_for(kernel.calculator.count - first), kernel);
    };
    return program.dtype == ACL_UINT64 ? run(uint64_t{}) : with_computing_type(program.dtype, run);
}

} // namespace

const step_kernels formula_step = {run_formula};

} // namespace foothill
