/* What typed_formulas.cuh needs, for each type that includes it. */
#pragma once

#include "cuda/numbers.cuh"
#include "math/random.h"

/* One formula serves signed, unsigned and floating types. */
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#ifdef __CUDACC__
#pragma nv_diag_suppress unsigned_compare_with_zero, unsigned_compare_with_negative
#endif

#define CASE_OF_ONE(name)                                                                          \
    case FH_MATH_##name:                                                                           \
        return name(x);
#define CASE_OF_TWO(name)                                                                          \
    case FH_MATH_##name:                                                                           \
        return name(x, z);

namespace foothill
{

using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::ceil,
    std::copysign, std::cos, std::cosh, std::erf, std::erfc, std::exp, std::exp2, std::expm1,
    std::fabs, std::floor, std::fma, std::fmod, std::log, std::log10, std::log1p, std::log2,
    std::pow, std::rint, std::sin, std::sinh, std::sqrt, std::tan, std::tanh, std::trunc;

FH_ELEMENT aclDataType input_rounding(const fh_instruction &instruction, int input)
{
    return instruction.formula == FH_SELECT && input == 0 ? ACL_BOOL : instruction.dtype;
}

inline aclDataType result_rounding(const fh_instruction &instruction)
{
    return fh_gives_bool(instruction.formula) ? ACL_BOOL : instruction.dtype;
}

/* For a program that fh_is_exact_unary. */
int run_exact(const stream_context &context, const fh_step &step);

/* Whether a formula step's operands are packs, but for a few elements at the end of a single row.
 */
bool takes_packs(const fh_step &step);

/* Runs the whole packs of such a step. */
int run_on_packs(const stream_context &context, const fh_step &step);

} // namespace foothill
