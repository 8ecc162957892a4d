/* Signs, roots and the transcendental functions. */
#include "ops/core/pointwise.h"

FH_OPERATOR(aclnnAbs, ("aclnn_abs.h", FH_REAL_OR_BOOL), FH_IN(self), FH_OUT(out))
{
    return fh_compute_kept(call, FH_ABS, self, out);
}

FH_OPERATOR(aclnnNeg, ("aclnn_neg.h", FH_INEXACT | FH_INT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_NEG, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceNeg, aclnnNeg, FH_INOUT(selfRef))

FH_OPERATOR(aclnnSign, ("aclnn_sign.h", FH_COMMON), FH_IN(self), FH_OUT(result))
{
    return fh_compute_kept(call, FH_SIGN, self, result);
}

FH_OPERATOR(aclnnSignbit, ("aclnn_signbit.h", FH_REAL_OR_BOOL | FH_WIDE_UINT, .results = FH_BOOL),
            FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_SIGNBIT, FH_VALUES(self), out);
}

FH_OPERATOR(aclnnReciprocal, ("aclnn_reciprocal.h", FH_ALL, .results = FH_INEXACT), FH_IN(self),
            FH_OUT(out))
{
    return fh_compute_floating(call, FH_RECIPROCAL, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceReciprocal, aclnnReciprocal, FH_INOUT(selfRef))

FH_OPERATOR(aclnnSqrt, ("aclnn_sqrt.h", FH_COMMON, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_SQRT, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceSqrt, aclnnSqrt, FH_INOUT(self))

FH_OPERATOR(aclnnRsqrt, ("aclnn_rsqrt.h", FH_COMMON, .results = FH_INEXACT), FH_IN(self),
            FH_OUT(out))
{
    return fh_compute_floating(call, FH_RSQRT, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceRsqrt, aclnnRsqrt, FH_INOUT(selfRef))

FH_OPERATOR(aclnnExp, ("aclnn_exp.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_EXP, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceExp, aclnnExp, FH_INOUT(selfRef))

FH_OPERATOR(aclnnExp2, ("aclnn_exp2.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_EXP2, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceExp2, aclnnExp2, FH_INOUT(selfRef))

FH_OPERATOR(aclnnExpm1, ("aclnn_expm1.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_EXPM1, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceExpm1, aclnnExpm1, FH_INOUT(selfRef))

FH_OPERATOR(aclnnLog, ("aclnn_log.h", FH_COMMON, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_LOG, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceLog, aclnnLog, FH_INOUT(selfRef))

FH_OPERATOR(aclnnLog2, ("aclnn_log2.h", FH_COMMON, .results = FH_INEXACT), FH_IN(self),
            FH_CONST_OUT(out))
{
    return fh_compute_floating(call, FH_LOG2, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceLog2, aclnnLog2, FH_CONST_INOUT(selfRef))

FH_OPERATOR(aclnnLog10, ("aclnn_log10.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_LOG10, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceLog10, aclnnLog10, FH_INOUT(selfRef))

FH_OPERATOR(aclnnLog1p, ("aclnn_log1p.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_LOG1P, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceLog1p, aclnnLog1p, FH_INOUT(selfRef))

FH_OPERATOR(aclnnSin, ("aclnn_sin.h", FH_COMMON, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    return fh_compute(call, FH_SIN, (fh_is_inexact(self) ? self : out)->view.dtype, FH_VALUES(self),
                      out);
}
FH_IN_PLACE(aclnnInplaceSin, aclnnSin, FH_INOUT(selfRef))

FH_OPERATOR(aclnnCos, ("aclnn_cos.h", FH_COMMON, .results = FH_INEXACT), FH_IN(input), FH_OUT(out))
{
    return fh_compute_floating(call, FH_COS, FH_VALUES(input), out);
}
FH_IN_PLACE(aclnnInplaceCos, aclnnCos, FH_INOUT(inputRef))

FH_OPERATOR(aclnnTan, ("aclnn_tan.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_TAN, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceTan, aclnnTan, FH_INOUT(selfRef))

FH_OPERATOR(aclnnAsin, ("aclnn_asin.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_ASIN, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceAsin, aclnnAsin, FH_INOUT(selfRef))

FH_OPERATOR(aclnnAcos, ("aclnn_acos.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_ACOS, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceAcos, aclnnAcos, FH_INOUT(selfRef))

FH_OPERATOR(aclnnAtan, ("aclnn_atan.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_ATAN, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceAtan, aclnnAtan, FH_INOUT(selfRef))

FH_OPERATOR(aclnnSinh, ("aclnn_sinh.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_SINH, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceSinh, aclnnSinh, FH_INOUT(selfRef))

FH_OPERATOR(aclnnCosh, ("aclnn_cosh.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_COSH, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceCosh, aclnnCosh, FH_INOUT(selfRef))

FH_OPERATOR(aclnnTanh, ("aclnn_tanh.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_TANH, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceTanh, aclnnTanh, FH_INOUT(selfRef))

FH_OPERATOR(aclnnAsinh, ("aclnn_asinh.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_ASINH, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceAsinh, aclnnAsinh, FH_INOUT(selfRef))

FH_OPERATOR(aclnnAcosh, ("aclnn_acosh.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_ACOSH, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceAcosh, aclnnAcosh, FH_INOUT(selfRef))

FH_OPERATOR(aclnnAtanh, ("aclnn_atanh.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_ATANH, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceAtanh, aclnnAtanh, FH_INOUT(selfRef))

FH_OPERATOR(aclnnErf, ("aclnn_erf.h", FH_REAL_OR_BOOL | FH_WIDE_UINT, .results = FH_FLT | FH_F64),
            FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_ERF, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceErf, aclnnErf, FH_INOUT(selfRef))

FH_OPERATOR(aclnnAtan2,
            ("aclnn_atan2.h", FH_REAL_OR_BOOL | FH_WIDE_UINT, .results = FH_FLT | FH_F64),
            FH_IN(self), FH_IN(other), FH_OUT(out))
{
    return fh_compute_floating(call, FH_ATAN2, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceAtan2, aclnnAtan2, FH_INOUT(selfRef), FH_IN(other))
