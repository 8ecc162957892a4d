/* Logical and bitwise operators. */
#include "ops/core/pointwise.h"

FH_OPERATOR(aclnnLogicalNot, ("aclnn_logical_not.h", FH_COMMON), FH_IN(self), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_LOGICAL_NOT, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceLogicalNot, aclnnLogicalNot, FH_INOUT(selfRef))

FH_OPERATOR(aclnnBitwiseNot, ("aclnn_bitwise_not.h", FH_INT | FH_BOOL), FH_IN(self), FH_OUT(out))
{
    enum fh_formula formula = self->view.dtype == ACL_BOOL ? FH_LOGICAL_NOT : FH_BITWISE_NOT;
    return fh_compute_promoted(call, formula, FH_VALUES(self), out);
}

FH_OPERATOR(aclnnLogicalAnd, ("aclnn_logical_and.h", FH_COMMON), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    return fh_compute_promoted(call, FH_LOGICAL_AND, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceLogicalAnd, aclnnLogicalAnd, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnLogicalOr, ("aclnn_logical_or.h", FH_COMMON), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    return fh_compute_promoted(call, FH_LOGICAL_OR, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceLogicalOr, aclnnLogicalOr, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnLogicalXor, ("aclnn_logical_xor.h", FH_COMMON), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    return fh_compute_promoted(call, FH_LOGICAL_XOR, FH_VALUES(self, other), out);
}

FH_OPERATOR(aclnnBitwiseAndTensor, ("aclnn_bitwise_and_tensor.h", FH_INT | FH_WIDE_UINT | FH_BOOL),
            FH_IN(self), FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_BITWISE_AND, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceBitwiseAndTensor, aclnnBitwiseAndTensor, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnBitwiseOrTensor, ("aclnn_bitwise_or_tensor.h", FH_INT | FH_WIDE_UINT | FH_BOOL),
            FH_IN(self), FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_BITWISE_OR, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceBitwiseOrTensor, aclnnBitwiseOrTensor, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnBitwiseXorTensor, ("aclnn_bitwise_xor_tensor.h", FH_INT | FH_BOOL), FH_IN(self),
            FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_BITWISE_XOR, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceBitwiseXorTensor, aclnnBitwiseXorTensor, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnBitwiseAndScalar, ("aclnn_bitwise_and_scalar.h", FH_INT | FH_U16 | FH_BOOL),
            FH_IN(self), FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_BITWISE_AND, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceBitwiseAndScalar, aclnnBitwiseAndScalar, FH_INOUT(selfRef),
            FH_SCALAR(other))

FH_OPERATOR(aclnnBitwiseOrScalar, ("aclnn_bitwise_or_scalar.h", FH_INT | FH_WIDE_UINT | FH_BOOL),
            FH_IN(self), FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_BITWISE_OR, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceBitwiseOrScalar, aclnnBitwiseOrScalar, FH_INOUT(selfRef), FH_SCALAR(other))

FH_OPERATOR(aclnnBitwiseXorScalar, ("aclnn_bitwise_xor_scalar.h", FH_INT | FH_BOOL), FH_IN(self),
            FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_BITWISE_XOR, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceBitwiseXorScalar, aclnnBitwiseXorScalar, FH_INOUT(selfRef),
            FH_SCALAR(other))

static int shift(struct fh_call *call, enum fh_formula formula, fh_value self, fh_value other,
                 fh_value out)
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, other, call->info->dtypes | FH_DTYPE(ACL_BOOL)));
    return fh_compute_promoted(call, formula, FH_VALUES(self, other), out);
}

FH_OPERATOR(aclnnLeftShift, ("aclnn_left_shift.h", FH_INT), FH_IN(self), FH_IN(other), FH_OUT(out))
{
    return shift(call, FH_SHIFT_LEFT, self, other, out);
}

FH_OPERATOR(aclnnLeftShifts, ("aclnn_left_shift.h", FH_INT), FH_IN(self), FH_SCALAR(other),
            FH_OUT(out))
{
    return shift(call, FH_SHIFT_LEFT, self, other, out);
}

FH_OPERATOR(aclnnRightShift, ("aclnn_right_shift.h", FH_INT), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    return shift(call, FH_SHIFT_RIGHT, self, other, out);
}
