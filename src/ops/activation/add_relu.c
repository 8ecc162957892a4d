#include "ops/core/declare.h"

/* As in PyTorch, the list limits only self, and other may have any real dtype. */
FH_OPERATOR(aclnnAddRelu, ("aclnn_add_relu.h", FH_FLT | FH_F64 | (FH_INT & ~FH_U8)), FH_IN(self),
            FH_IN(other), FH_NON_CONST_SCALAR(alpha), FH_OUT(out))
{
    aclDataType dtype = self->view.dtype;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, other, FH_REAL_OR_BOOL));
    FH_TRY(fh_promote_with(other, &dtype));
    FH_TRY(fh_check_alpha(call, alpha, dtype));
    FH_TRY(fh_check_result(call, out, dtype));
    FH_TRY(fh_check_broadcast(FH_VALUES(self, other), out));

    fh_value sum = fh_map(call, FH_ADD_SCALED, dtype, self, other, alpha);
    fh_store(call, out, fh_map(call, FH_RELU, dtype, sum));
    return 0;
}
FH_IN_PLACE(aclnnInplaceAddRelu, aclnnAddRelu, FH_INOUT(selfRef), FH_IN(other),
            FH_NON_CONST_SCALAR(alpha))
