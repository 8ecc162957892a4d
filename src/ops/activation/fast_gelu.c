/* x sigmoid(1.702 x), which approximates gelu. */
#include "ops/core/expressions.h"

static const aclDataType dtype = ACL_FLOAT;
static const double SLOPE = 1.702;

FH_OPERATOR(aclnnFastGelu, ("aclnn_fast_gelu.h", FH_FLT), FH_IN(self), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_same_shape(out, self));
    fh_store(call, out, FH_OF(MUL, self, FH_OF(SIGMOID, FH_OF(MUL, self, FH_NUMBER(SLOPE)))));
    return 0;
}

/* It is silu(1.702 x) / 1.702, so its slope is silu's there. */
FH_OPERATOR(aclnnFastGeluBackward, ("aclnn_fast_gelu_backward.h", FH_FLT), FH_IN(gradOutput),
            FH_IN(self), FH_OUT(gradInput))
{
    FH_TRY(fh_check_kept_dtype(call, gradOutput, self));
    FH_TRY(fh_check_same_dtype(gradInput, self));
    FH_TRY(fh_check_same_shape(gradOutput, self));
    FH_TRY(fh_check_same_shape(gradInput, self));
    fh_store(call, gradInput, FH_OF(SILU_GRADIENT, gradOutput, FH_OF(MUL, self, FH_NUMBER(SLOPE))));
    return 0;
}
