/* Division by a number known ahead, as a multiplication and a shift (Granlund and Montgomery). */
#pragma once

#include <stdint.h>

#include "base/compiler.h"

__extension__ typedef unsigned __int128 fh_uint128;

struct fh_divisor {
    uint64_t wide_factor;
    uint32_t narrow_factor;
    uint32_t shift; /* the divisor's logarithm, rounded up */
};

/* For 1 <= divisor < 2^63. */
static inline struct fh_divisor fh_make_divisor(int64_t divisor)
{
    struct fh_divisor result;
    result.shift = divisor > 1 ? 64 - __builtin_clzll((uint64_t)divisor - 1) : 0;
    result.wide_factor =
        (uint64_t)((((fh_uint128)1 << (63 + result.shift)) - 1) / (uint64_t)divisor + 1);
    result.narrow_factor = (uint32_t)(((result.wide_factor - 1) >> 32) + 1);
    return result;
}

/* For a dividend and a divisor below 2^31. */
FH_ELEMENT uint32_t fh_divide_narrow(uint32_t dividend, struct fh_divisor divisor)
{
    return (uint32_t)(((uint64_t)dividend * divisor.narrow_factor) >> (31 + divisor.shift));
}

/* For a dividend below 2^63. */
FH_ELEMENT uint64_t fh_divide_wide(uint64_t dividend, struct fh_divisor divisor)
{
    return (uint64_t)(((fh_uint128)(2 * dividend) * divisor.wide_factor) >> 64) >> divisor.shift;
}
