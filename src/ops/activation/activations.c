#include "ops/core/pointwise.h"

/* In the tensor's dtype, whatever the scalars after it have. */
static int activate(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                    fh_value out)
{
    FH_TRY(fh_check_listed(call, inputs.items[0]));
    FH_TRY(fh_check_real_scalars(call, inputs));
    return fh_compute(call, formula, inputs.items[0]->view.dtype, inputs, out);
}

FH_OPERATOR(aclnnSigmoid, ("aclnn_sigmoid.h", FH_COMMON, .results = FH_INEXACT), FH_IN(self),
            FH_OUT(out))
{
    return fh_compute_floating(call, FH_SIGMOID, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceSigmoid, aclnnSigmoid, FH_INOUT(selfRef))

FH_OPERATOR(aclnnRelu, ("aclnn_relu.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self), FH_CONST_OUT(out))
{
    return fh_compute_kept(call, FH_RELU, self, out);
}
FH_IN_PLACE(aclnnInplaceRelu, aclnnRelu, FH_INOUT(selfRef))

FH_OPERATOR(aclnnSilu, ("aclnn_silu.h", FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_SILU, FH_VALUES(self), out);
}

FH_OPERATOR(aclnnGelu, ("aclnn_gelu.h", FH_FLT | FH_F64), FH_IN(self), FH_OUT(out))
{
    return fh_compute_kept(call, FH_GELU_TANH, self, out);
}

FH_OPERATOR(aclnnGeluV2, ("aclnn_gelu_v2.h", FH_FLT | FH_F64), FH_IN(x),
            FH_PLAIN(int64_t, approximate), FH_OUT(y))
{
    FH_TRY(fh_check_choice("approximate", approximate, 0, 1, "0 (erf) or 1 (tanh)"));
    return fh_compute_kept(call, approximate ? FH_GELU_TANH : FH_GELU_ERF, x, y);
}

FH_OPERATOR(aclnnHardswish, ("aclnn_hardswish.h", FH_FLT | FH_F64), FH_IN(self), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_HARDSWISH, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceHardswish, aclnnHardswish, FH_INOUT(selfRef))

FH_OPERATOR(aclnnHardsigmoid, ("aclnn_hardsigmoid.h", FH_FLT | FH_F64), FH_IN(self), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_HARDSIGMOID, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceHardsigmoid, aclnnHardsigmoid, FH_INOUT(selfRef))

FH_OPERATOR(aclnnLeakyRelu, ("aclnn_leaky_relu.h", FH_FLT | FH_F64), FH_IN(self),
            FH_SCALAR(negativeSlope), FH_OUT(out))
{
    return activate(call, FH_LEAKY_RELU, FH_VALUES(self, negativeSlope), out);
}
FH_IN_PLACE(aclnnInplaceLeakyRelu, aclnnLeakyRelu, FH_INOUT(selfRef), FH_SCALAR(negativeSlope))

FH_OPERATOR(aclnnElu, ("aclnn_elu.h", FH_FLT | FH_F64), FH_IN(self), FH_SCALAR(alpha),
            FH_SCALAR(scale), FH_SCALAR(inputScale), FH_OUT(out))
{
    return activate(call, FH_ELU, FH_VALUES(self, alpha, scale, inputScale), out);
}
FH_IN_PLACE(aclnnInplaceElu, aclnnElu, FH_INOUT(selfRef), FH_SCALAR(alpha), FH_SCALAR(scale),
            FH_SCALAR(inputScale))
