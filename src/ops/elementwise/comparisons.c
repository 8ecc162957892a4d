#include "ops/core/pointwise.h"

FH_OPERATOR(aclnnIsFinite, ("aclnn_isfinite.h", FH_REAL_OR_BOOL, .results = FH_BOOL), FH_IN(self),
            FH_OUT(out))
{
    return fh_compute_floating(call, FH_IS_FINITE, FH_VALUES(self), out);
}

FH_OPERATOR(aclnnIsInf, ("aclnn_is_inf.h", FH_ALL, .results = FH_BOOL), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_IS_INF, FH_VALUES(self), out);
}

FH_OPERATOR(aclnnIsPosInf, ("aclnn_isposinf.h", FH_REAL_OR_BOOL | FH_WIDE_UINT, .results = FH_BOOL),
            FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_IS_POS_INF, FH_VALUES(self), out);
}

FH_OPERATOR(aclnnIsNegInf, ("aclnn_isneginf.h", FH_REAL_OR_BOOL | FH_WIDE_UINT, .results = FH_BOOL),
            FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_IS_NEG_INF, FH_VALUES(self), out);
}

FH_OPERATOR(aclnnEqTensor, ("aclnn_eq_tensor.h", FH_ALL), FH_IN(self), FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_EQ, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceEqTensor, aclnnEqTensor, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnEqScalar, ("aclnn_eq_scalar.h", FH_COMMON), FH_IN(self), FH_SCALAR(other),
            FH_OUT(out))
{
    return fh_compute_promoted(call, FH_EQ, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceEqScalar, aclnnEqScalar, FH_CONST_INOUT(selfRef), FH_SCALAR(other))

FH_OPERATOR(aclnnNeTensor, ("aclnn_ne_tensor.h", FH_ALL), FH_IN(self), FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_NE, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceNeTensor, aclnnNeTensor, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnNeScalar, ("aclnn_ne_scalar.h", FH_COMMON), FH_IN(self), FH_SCALAR(other),
            FH_OUT(out))
{
    return fh_compute_promoted(call, FH_NE, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceNeScalar, aclnnNeScalar, FH_INOUT(selfRef), FH_SCALAR(other))

FH_OPERATOR(aclnnLtTensor, ("aclnn_lt_tensor.h", FH_REAL_OR_BOOL), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    return fh_compute_promoted(call, FH_LT, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceLtTensor, aclnnLtTensor, FH_CONST_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnLtScalar, ("aclnn_lt_scalar.h", FH_REAL_OR_BOOL | FH_WIDE_UINT), FH_IN(self),
            FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_LT, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceLtScalar, aclnnLtScalar, FH_CONST_INOUT(selfRef), FH_SCALAR(other))

FH_OPERATOR(aclnnLeTensor, ("aclnn_le_tensor.h", FH_REAL_OR_BOOL | FH_WIDE_UINT), FH_IN(self),
            FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_LE, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceLeTensor, aclnnLeTensor, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnLeScalar, ("aclnn_le_scalar.h", FH_REAL_OR_BOOL | FH_WIDE_UINT), FH_IN(self),
            FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_LE, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceLeScalar, aclnnLeScalar, FH_INOUT(selfRef), FH_SCALAR(other))

FH_OPERATOR(aclnnGtTensor, ("aclnn_gt_tensor.h", FH_REAL_OR_BOOL), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    return fh_compute_promoted(call, FH_GT, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceGtTensor, aclnnGtTensor, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnGtScalar, ("aclnn_gt_scalar.h", FH_REAL_OR_BOOL | FH_WIDE_UINT), FH_IN(self),
            FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_GT, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceGtScalar, aclnnGtScalar, FH_INOUT(selfRef), FH_SCALAR(other))

FH_OPERATOR(aclnnGeTensor, ("aclnn_ge_tensor.h", FH_REAL_OR_BOOL | FH_WIDE_UINT), FH_IN(self),
            FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_GE, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceGeTensor, aclnnGeTensor, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnGeScalar, ("aclnn_ge_scalar.h", FH_REAL_OR_BOOL | FH_WIDE_UINT), FH_IN(self),
            FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_GE, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceGeScalar, aclnnGeScalar, FH_INOUT(selfRef), FH_SCALAR(other))
