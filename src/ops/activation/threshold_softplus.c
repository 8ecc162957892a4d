/* Activations that choose between two results. */
#include "ops/core/pointwise.h"

FH_OPERATOR(aclnnThreshold, ("aclnn_threshold.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_SCALAR(threshold), FH_SCALAR(value), FH_OUT(out))
{
    aclDataType dtype = self->view.dtype;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_real_scalars(call, FH_VALUES(threshold, value)));
    FH_TRY(fh_check_result(call, out, dtype));
    FH_TRY(fh_check_same_shape(out, self));
    fh_value is_low = fh_map(call, FH_LE, fh_computing_dtype(dtype), self, threshold);
    fh_store(call, out, fh_map(call, FH_SELECT, dtype, is_low, value, self));
    return 0;
}
FH_IN_PLACE(aclnnInplaceThreshold, aclnnThreshold, FH_INOUT(selfRef), FH_SCALAR(threshold),
            FH_SCALAR(value))

FH_OPERATOR(aclnnSoftplus, ("aclnn_softplus.h", FH_FLT | FH_F64), FH_IN(self), FH_SCALAR(beta),
            FH_SCALAR(threshold), FH_OUT(out))
{
    aclDataType dtype = fh_computing_dtype(self->view.dtype);
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_real_scalars(call, FH_VALUES(beta, threshold)));
    FH_TRY(fh_check_result(call, out, dtype));
    FH_TRY(fh_check_same_shape(out, self));
    /* log(1 + exp(y)) is max(y, 0) + log(1 + exp(-|y|)), which cannot overflow. */
    fh_value y = fh_map(call, FH_MUL, dtype, self, beta);
    fh_value tail = fh_map(call, FH_NEG, dtype, fh_map(call, FH_ABS, dtype, y));
    tail = fh_map(call, FH_LOG1P, dtype, fh_map(call, FH_EXP, dtype, tail));
    fh_value soft = fh_map(call, FH_ADD, dtype, fh_map(call, FH_RELU, dtype, y), tail);
    soft = fh_map(call, FH_DIV, dtype, soft, beta);
    fh_store(call, out,
             fh_map(call, FH_SELECT, dtype, fh_map(call, FH_GT, dtype, y, threshold), self, soft));
    return 0;
}
