/* Operators that keep values within limits. */
#include "ops/core/pointwise.h"

FH_OPERATOR(aclnnMaximum, ("aclnn_maximum.h", FH_REAL_OR_BOOL), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    return fh_compute_promoted(call, FH_MAXIMUM, FH_VALUES(self, other), out);
}

FH_OPERATOR(aclnnMinimum, ("aclnn_minimum.h", FH_REAL_OR_BOOL), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    return fh_compute_promoted(call, FH_MINIMUM, FH_VALUES(self, other), out);
}

FH_OPERATOR(aclnnNanToNum, ("aclnn_nan_to_num.h", FH_REAL_OR_BOOL), FH_IN(self),
            FH_PLAIN(float, nan), FH_PLAIN(float, posinf), FH_PLAIN(float, neginf), FH_OUT(out))
{
    if (!fh_is_inexact(self))
        return fh_compute_kept(call, FH_IDENTITY, self, out);
    FH_TRY(fh_check_kept_dtype(call, self, out));
    return fh_compute(
        call, FH_NAN_TO_NUM, self->view.dtype,
        FH_VALUES(self, fh_double(call, nan), fh_double(call, posinf), fh_double(call, neginf)),
        out);
}
FH_IN_PLACE(aclnnInplaceNanToNum, aclnnNanToNum, FH_INOUT(selfRef), FH_PLAIN(float, nan),
            FH_PLAIN(float, posinf), FH_PLAIN(float, neginf))

/* A float saturates, where an integer such as INT64_MAX would wrap. */
static fh_value as_bound(struct fh_call *call, fh_value bound, aclDataType dtype)
{
    if (!fh_is_scalar(bound) || !fh_dtype_in(dtype, FH_INT))
        return bound;
    bool is_exact = dtype == ACL_INT64 &&
                    (bound->view.dtype != ACL_UINT64 || bound->element.x64[0] <= INT64_MAX);
    return is_exact ? bound : fh_double(call, fh_scalar_number(bound).real);
}

/* Either bound may be absent. */
static int clamp_in(struct fh_call *call, aclDataType dtype, fh_value self, fh_value least,
                    fh_value most, fh_value out)
{
    if (least && most)
        return fh_compute(
            call, FH_CLAMP, dtype,
            FH_VALUES(self, as_bound(call, least, dtype), as_bound(call, most, dtype)), out);
    if (least || most)
        return fh_compute(call, least ? FH_MAXIMUM : FH_MINIMUM, dtype,
                          FH_VALUES(self, as_bound(call, least ? least : most, dtype)), out);
    return fh_compute(call, FH_IDENTITY, dtype, FH_VALUES(self), out);
}

static int clamp_promoted(struct fh_call *call, fh_value self, fh_value least, fh_value most,
                          fh_value out)
{
    aclDataType dtype;
    FH_TRY(fh_promote(call, FH_VALUES(self, least, most), &dtype));
    return clamp_in(call, dtype, self, least, most, out);
}

FH_OPERATOR(aclnnClamp, ("aclnn_clamp.h", FH_REAL_OR_BOOL), FH_IN(self),
            FH_OPTIONAL_SCALAR(clipValueMin), FH_OPTIONAL_SCALAR(clipValueMax), FH_OUT(out))
{
    return clamp_promoted(call, self, clipValueMin, clipValueMax, out);
}

FH_OPERATOR(aclnnClampMin, ("aclnn_clamp.h", FH_REAL_OR_BOOL), FH_IN(self), FH_SCALAR(clipValueMin),
            FH_OUT(out))
{
    return clamp_promoted(call, self, clipValueMin, NULL, out);
}

FH_OPERATOR(aclnnClampMax, ("aclnn_clamp.h", FH_REAL_OR_BOOL), FH_IN(self), FH_SCALAR(clipValueMax),
            FH_OUT(out))
{
    return clamp_promoted(call, self, NULL, clipValueMax, out);
}
FH_IN_PLACE(aclnnInplaceClampMax, aclnnClampMax, FH_INOUT(selfRef), FH_SCALAR(clipValueMax))

FH_OPERATOR(aclnnClampTensor, ("aclnn_clamp.h", FH_REAL_OR_BOOL), FH_IN(self),
            FH_OPTIONAL_IN(clipValueMin), FH_OPTIONAL_IN(clipValueMax), FH_OUT(out))
{
    return clamp_promoted(call, self, clipValueMin, clipValueMax, out);
}

FH_OPERATOR(aclnnClampMinTensor, ("aclnn_clamp.h", FH_REAL_OR_BOOL), FH_IN(self),
            FH_IN(clipValueMin), FH_OUT(out))
{
    return clamp_promoted(call, self, clipValueMin, NULL, out);
}
FH_IN_PLACE(aclnnInplaceClampMinTensor, aclnnClampMinTensor, FH_INOUT(selfRef), FH_IN(clipValueMin))

FH_OPERATOR(aclnnClampMaxTensor, ("aclnn_clamp.h", FH_REAL_OR_BOOL), FH_IN(self), FH_IN(max),
            FH_OUT(out))
{
    return clamp_promoted(call, self, NULL, max, out);
}
FH_IN_PLACE(aclnnInplaceClampMaxTensor, aclnnClampMaxTensor, FH_INOUT(selfRef), FH_IN(max))
