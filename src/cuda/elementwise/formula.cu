/* Every elementwise formula, in one kernel for each type that they compute in. A warp takes the
 * same branch of each switch, and a kernel for each formula and dtype would take many minutes to
 * build. */
#include "cuda/numbers.cuh"

/* One formula serves signed and unsigned types. */
#pragma GCC diagnostic ignored "-Wtype-limits"
#ifdef __CUDACC__
#pragma nv_diag_suppress unsigned_compare_with_zero, unsigned_compare_with_negative
#endif

namespace foothill
{
namespace
{

using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::ceil,
    std::copysign, std::cos, std::cosh, std::erf, std::exp, std::exp2, std::expm1, std::fabs,
    std::floor, std::fma, std::fmod, std::log, std::log10, std::log1p, std::log2, std::pow,
    std::rint, std::sin, std::sinh, std::sqrt, std::tan, std::tanh, std::trunc;

template <fh_math FUNCTION, class T> FH_DEVICE T math(T x, [[maybe_unused]] T z)
{
#define MATH_CASE(name, call)                                                                      \
    if constexpr (FUNCTION == FH_MATH_##name)                                                      \
        x = call;
    FH_MATH_FUNCTIONS(MATH_CASE)
    return x;
}

#define RETURN_FOR(name, result)                                                                   \
    case FH_##name:                                                                                \
        return static_cast<T>(result);

template <class T> FH_DEVICE T on_floats(fh_formula formula, T a, T b, T c, T d)
{
    T y;
    switch (formula) {
#define ON_FLOATS RETURN_FOR
#define THROUGH_LIBRARY(name, function, argument, result)                                          \
    case FH_##name:                                                                                \
        y = math<FH_MATH_##function, T>(argument, b);                                              \
        return result;
#include "plan/formulas.def"
    default:
        return a;
    }
}

/* Narrower integers give the same results in 64 bits, once those are wrapped. */
template <class T> FH_DEVICE T on_integers(fh_formula formula, T a, T b, T c)
{
    T y;
    switch (formula) {
#define ON_INTEGERS RETURN_FOR
#include "plan/formulas.def"
    default:
        return a;
    }
}

template <class T> struct formula_kernel {
    fh_formula_step step;
    bool gives_bool;
    typed_memory operands[FH_MAX_INPUTS];
    int64_t first_count[FH_MAX_INPUTS]; /* of a counter */
    walker<FH_MAX_INPUTS> walk;

    FH_DEVICE T input(int i, const int64_t (&offsets)[FH_MAX_INPUTS]) const
    {
        const fh_formula_input &given = step.inputs[i];
        if (given.operand == 0)
            return as<T>(fh_number_of(given.dtype, given.constant));
        int64_t offset = offsets[1];
        offset = given.operand == 2 ? offsets[2] : given.operand == 3 ? offsets[3] : offset;
        const typed_memory &memory = operands[given.operand];
        if (memory.data)
            return as<T>(
                memory.read(offset, step.formula == FH_SELECT && i == 0 ? ACL_BOOL : step.dtype));
        offset += first_count[given.operand];
        return as<T>(fh_signed_number(given.dtype == ACL_BOOL ? offset >= 0 : offset));
    }

    FH_DEVICE T apply(T a, T b, T c, T d) const
    {
        if (step.formula <= FH_SELECT)
            return step.formula == FH_IDENTITY ? a : a != T{} ? b : c;
        if constexpr (std::is_same_v<T, fh_complex>)
            return gives_bool ? T(fh_complex_test(step.formula, a, b))
                              : fh_complex_value(step.formula, a, b, c, d);
        else if constexpr (std::is_integral_v<T>)
            return on_integers(step.formula, a, b, c);
        else
            return on_floats(step.formula, a, b, c, d);
    }

    FH_DEVICE void run(place here) const
    {
        if (here.item() >= walk.count)
            return;
        int64_t offsets[FH_MAX_INPUTS];
        walk.locate(here.item(), offsets);
        T a{}, b{}, c{}, d{};
#pragma unroll 1
        for (int i = step.input_count - 1; i >= 0; i--) {
            d = c;
            c = b;
            b = a;
            a = input(i, offsets);
        }
        operands[0].write(offsets[0], number_from(apply(a, b, c, d)),
                          gives_bool ? ACL_BOOL : step.dtype);
    }
};

int run_formula(const lane &lane, const fh_plan &plan)
{
    auto run = [&](auto type) {
        formula_kernel<decltype(type)> kernel{
            plan.elementwise,
            fh_gives_bool(plan.elementwise.formula),
            {},
            {},
            walker<FH_MAX_INPUTS>(plan.layouts[0], plan.operand_count)};
        for (int i = 0; i < plan.operand_count; i++)
            if (plan.operands[i].access)
                kernel.operands[i] = typed_memory(plan.operands[i].view);
            else
                kernel.first_count[i] = plan.operands[i].view.offset;
        return launch(lane, blocks_for(kernel.walk.count), kernel);
    };
    return plan.elementwise.dtype == ACL_UINT64 ? run(uint64_t{})
                                                : with_computing_type(plan.elementwise.dtype, run);
}

} // namespace

const step formula_step = {run_formula};

} // namespace foothill
