/* Every elementwise formula, in one kernel for each type that they compute in. A warp takes the
 * same branch of each switch, and a kernel for each formula and dtype would take many minutes to
 * build. */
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

constexpr int MOST_OPERANDS = FH_MAX_INPUTS + FH_MAX_OUTPUTS;

template <class T> struct formula_kernel {
    fh_formula_step step;
    bool gives_bool;
    typed_memory operands[MOST_OPERANDS];
    int64_t first_count[MOST_OPERANDS]; /* of an iota */
    offset_calculator<MOST_OPERANDS> calculator;

    /* An index that is no constant would move the offsets out of registers. */
    static FH_DEVICE int64_t pick(const int64_t (&offsets)[MOST_OPERANDS], int operand)
    {
        int64_t offset = offsets[1];
#pragma unroll
        for (int i = 2; i < MOST_OPERANDS; i++)
            offset = operand == i ? offsets[i] : offset;
        return offset;
    }

    FH_DEVICE fh_number input(int i, const int64_t (&offsets)[MOST_OPERANDS]) const
    {
        const fh_formula_input &given = step.inputs[i];
        if (given.operand == 0)
            return fh_number_of(given.dtype, given.constant);
        int64_t offset = pick(offsets, given.operand);
        const typed_memory &memory = operands[given.operand];
        if (memory.data)
            return memory.read(offset, step.formula == FH_SELECT && i == 0 ? ACL_BOOL : step.dtype);
        offset += first_count[given.operand];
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
        int64_t offsets[MOST_OPERANDS];
        calculator.locate(here.item(), offsets);
        T x[FH_MAX_INPUTS] = {}, second{};
#pragma unroll 1
        for (int i = step.input_count - 1; i >= 0; i--) {
#pragma unroll
            for (int k = FH_MAX_INPUTS - 1; k > 0; k--)
                x[k] = x[k - 1];
            x[0] = as<T>(input(i, offsets));
        }
        operands[0].write(offsets[0], number_from(apply(step.formula, x, &second)),
                          gives_bool ? ACL_BOOL : step.dtype);
        if (step.second_output)
            operands[step.second_output].write(pick(offsets, step.second_output),
                                               number_from(second), step.dtype);
    }
};

int run_formula(const stream_context &context, const fh_step &step)
{
    FH_ASSERT(fh_fits_its_formula(&step.elementwise) && step.operand_count <= MOST_OPERANDS);
    auto run = [&](auto type) {
        formula_kernel<decltype(type)> kernel{
            step.elementwise,
            fh_gives_bool(step.elementwise.formula),
            {},
            {},
            offset_calculator<MOST_OPERANDS>(step.layouts[0], step.operand_count)};
        for (int i = 0; i < step.operand_count; i++)
            if (step.operands[i].access)
                kernel.operands[i] = typed_memory(step.operands[i].view);
            else
                kernel.first_count[i] = step.operands[i].view.offset;
        return launch(context, blocks_for(kernel.calculator.count), kernel);
    };
    return step.elementwise.dtype == ACL_UINT64 ? run(uint64_t{})
                                                : with_computing_type(step.elementwise.dtype, run);
}

} // namespace

const step_kernels formula_step = {run_formula};

} // namespace foothill
