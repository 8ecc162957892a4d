#include "ops/core/pointwise.h"

static int divide(struct fh_call *call, struct fh_list inputs, int mode, fh_value out)
{
    aclDataType dtype;
    FH_TRY(fh_check_choice("mode", mode, 0, 2, "0 (none), 1 (trunc) or 2 (floor)"));
    if (mode == 0)
        return fh_compute_floating(call, FH_DIV, inputs, out);
    FH_TRY(fh_promote(call, inputs, &dtype));
    if (fh_dtype_in(dtype, FH_CPLX))
        FH_TRY(fh_check_choice("mode", mode, 0, 0, "0 for complex numbers"));
    return fh_compute(call, mode == 1 ? FH_DIV_TRUNC : FH_DIV_FLOOR, dtype, inputs, out);
}

FH_OPERATOR(aclnnDiv, ("aclnn_div.h", FH_ALL, .results = FH_INEXACT), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    /* A card divides integers into their own dtype too: asnumpy's lcm relies on it. */
    aclDataType dtype = out->view.dtype;
    if (out != self && fh_dtype_in(dtype, FH_INT) && self->view.dtype == dtype &&
        other->view.dtype == dtype) {
        FH_TRY(fh_check_broadcast(FH_VALUES(self, other), out));
        fh_store(call, out, fh_map(call, FH_DIV_TRUNC, dtype, self, other));
        return 0;
    }
    return fh_compute_floating(call, FH_DIV, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceDiv, aclnnDiv, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnDivs, ("aclnn_div.h", FH_ALL, .results = FH_INEXACT), FH_IN(self),
            FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_floating(call, FH_DIV, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceDivs, aclnnDivs, FH_INOUT(selfRef), FH_SCALAR(other))

FH_OPERATOR(aclnnDivMod, ("aclnn_div.h", FH_ALL), FH_IN(self), FH_IN(other), FH_PLAIN(int, mode),
            FH_OUT(out))
{
    return divide(call, FH_VALUES(self, other), mode, out);
}
FH_IN_PLACE(aclnnInplaceDivMod, aclnnDivMod, FH_INOUT(selfRef), FH_IN(other), FH_PLAIN(int, mode))

FH_OPERATOR(aclnnDivMods, ("aclnn_div.h", FH_COMMON), FH_IN(self), FH_SCALAR(other),
            FH_PLAIN(int, mode), FH_OUT(out))
{
    return divide(call, FH_VALUES(self, other), mode, out);
}
FH_IN_PLACE(aclnnInplaceDivMods, aclnnDivMods, FH_INOUT(selfRef), FH_SCALAR(other),
            FH_PLAIN(int, mode))

FH_OPERATOR(aclnnFloorDivide, ("aclnn_floor_divide.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_DIV_FLOOR, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceFloorDivide, aclnnFloorDivide, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnFloorDivides, ("aclnn_floor_divide.h", FH_REAL_OR_BOOL), FH_IN(self),
            FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_DIV_FLOOR, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceFloorDivides, aclnnFloorDivides, FH_INOUT(selfRef), FH_SCALAR(other))

FH_OPERATOR(aclnnFmodTensor, ("aclnn_fmod_tensor.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_FMOD, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceFmodTensor, aclnnFmodTensor, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnFmodScalar, ("aclnn_fmod_scalar.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_FMOD, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceFmodScalar, aclnnFmodScalar, FH_INOUT(selfRef), FH_SCALAR(other))

FH_OPERATOR(aclnnRemainderTensorTensor, ("aclnn_remainder.h", FH_FLT | FH_F64 | FH_INT),
            FH_IN(self), FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_REMAINDER, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceRemainderTensorTensor, aclnnRemainderTensorTensor, FH_INOUT(selfRef),
            FH_IN(other))

FH_OPERATOR(aclnnRemainderTensorScalar, ("aclnn_remainder.h", FH_FLT | FH_F64 | FH_INT),
            FH_IN(self), FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_REMAINDER, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceRemainderTensorScalar, aclnnRemainderTensorScalar, FH_INOUT(selfRef),
            FH_SCALAR(other))

FH_OPERATOR(aclnnRemainderScalarTensor, ("aclnn_remainder.h", FH_FLT | FH_F64 | FH_INT),
            FH_SCALAR(self), FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_REMAINDER, FH_VALUES(self, other), out);
}
