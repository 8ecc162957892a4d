/* Activations that choose between two results, or that gate one half of a tensor by the other. */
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

FH_OPERATOR(aclnnGeGluV3, ("aclnn_geglu.h", FH_FLT), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_PLAIN(int64_t, approximate), FH_PLAIN(bool, activateLeft), FH_OUT(out),
            FH_OUT(outGelu))
{
    int axis;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_same_dtype(outGelu, self));
    FH_TRY(fh_check_rank(self, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    FH_TRY(fh_check_choice("approximate", approximate, 0, 1, "0 (erf) or 1 (tanh)"));
    if (self->view.dims[axis] % 2)
        return FH_REFUSE("self has shape %s; its axis %d is cut in two, so it must be even",
                         fh_shape_text(self).chars, axis);
    int64_t half = self->view.dims[axis] / 2;
    fh_value gate = fh_slice(call, self, axis, activateLeft ? 0 : half, half);
    fh_value gated = fh_slice(call, self, axis, activateLeft ? half : 0, half);
    FH_TRY(fh_check_same_shape(out, gate));
    FH_TRY(fh_check_same_shape(outGelu, gate));
    aclDataType dtype = self->view.dtype;
    gate = fh_store(call, outGelu,
                    fh_map(call, approximate ? FH_GELU_TANH : FH_GELU_ERF, dtype, gate));
    fh_store(call, out, fh_map(call, FH_MUL, dtype, gate, gated));
    return 0;
}
