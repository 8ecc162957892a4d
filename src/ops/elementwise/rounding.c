#include <float.h>

#include "base/float_state.h"
#include "base/integers.h"
#include "ops/core/pointwise.h"

static int round_floats(struct fh_call *call, enum fh_formula formula, fh_value self, fh_value out)
{
    return fh_compute_kept(call, fh_is_inexact(self) ? formula : FH_IDENTITY, self, out);
}

FH_OPERATOR(aclnnFloor, ("aclnn_floor.h", FH_FLT | FH_F64 | FH_INT | FH_WIDE_UINT), FH_IN(self),
            FH_OUT(out))
{
    return round_floats(call, FH_FLOOR, self, out);
}
FH_IN_PLACE(aclnnInplaceFloor, aclnnFloor, FH_INOUT(selfRef))

FH_OPERATOR(aclnnCeil, ("aclnn_ceil.h", FH_FLT | FH_F64 | FH_INT | FH_WIDE_UINT), FH_IN(self),
            FH_OUT(out))
{
    return round_floats(call, FH_CEIL, self, out);
}
FH_IN_PLACE(aclnnInplaceCeil, aclnnCeil, FH_INOUT(selfRef))

FH_OPERATOR(aclnnTrunc, ("aclnn_trunc.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self), FH_OUT(out))
{
    return round_floats(call, FH_TRUNC, self, out);
}
FH_IN_PLACE(aclnnInplaceTrunc, aclnnTrunc, FH_INOUT(selfRef))

FH_OPERATOR(aclnnRound, ("aclnn_round.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self), FH_OUT(out))
{
    return round_floats(call, FH_ROUND, self, out);
}
FH_IN_PLACE(aclnnInplaceRound, aclnnRound, FH_CONST_INOUT(selfRef))

static __attribute__((noinline)) fh_value power_of_ten(struct fh_call *call, double exponent,
                                                       bool is_integer)
{
    enum { MOST_DIGITS = 18 };
    if (is_integer)
        return fh_integer(call,
                          exponent > MOST_DIGITS ? 0 : fh_integer_power(10, (int64_t)exponent));
    return fh_double(call, pow(10, exponent));
}

FH_OPERATOR(aclnnRoundDecimals, ("aclnn_round.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_PLAIN(int64_t, decimals), FH_OUT(out))
{
    if (!fh_is_inexact(self) && decimals >= 0)
        return fh_compute_kept(call, FH_IDENTITY, self, out);
    FH_TRY(fh_check_kept_dtype(call, self, out));
    /* A double holds no greater power of ten, and twice as many decimals change no double. */
    int64_t first = fh_min(decimals, DBL_MAX_10_EXP);
    fh_float_state saved = fh_float_state_enter();
    fh_value unit = power_of_ten(call, fabs((double)first), !fh_is_inexact(self)),
             more = power_of_ten(call, fmin((double)(decimals - first), DBL_MAX_10_EXP), false);
    fh_float_state_leave(saved);
    if (decimals > first)
        return fh_compute(call, FH_ROUND_TO_TINY_PARTS, ACL_DOUBLE, FH_VALUES(self, unit, more),
                          out);
    return fh_compute(call, decimals < 0 ? FH_ROUND_TO_MULTIPLE : FH_ROUND_TO_PARTS,
                      fh_is_inexact(self) ? self->view.dtype : ACL_INT64, FH_VALUES(self, unit),
                      out);
}
FH_IN_PLACE(aclnnInplaceRoundDecimals, aclnnRoundDecimals, FH_INOUT(selfRef),
            FH_PLAIN(int64_t, decimals))
