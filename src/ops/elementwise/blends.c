/* Sums of several tensors. */
#include "ops/elementwise/rules.h"

/* self + value * term(tensor1, tensor2) */
static int add_term(struct fh_call *call, enum fh_formula term, struct fh_list tensors,
                    fh_value value, fh_value out)
{
    aclDataType dtype;
    FH_TRY(fh_check_listed(call, tensors.items[0]));
    FH_TRY(fh_promote(call, tensors, &dtype));
    FH_TRY(fh_check_dtype(call, value, fh_dtype_in(dtype, FH_CPLX) ? FH_ALL : FH_ALL & ~FH_CPLX));
    FH_TRY(fh_check_result(call, out, dtype));
    FH_TRY(fh_check_broadcast(tensors, out));
    dtype = fh_computing_dtype(dtype);
    fh_value added = fh_map(call, term, dtype, tensors.items[1], tensors.items[2]);
    fh_store(call, out, fh_map(call, FH_ADD_SCALED, dtype, tensors.items[0], added, value));
    return 0;
}

FH_OPERATOR(aclnnAddcmul, ("aclnn_addcmul.h", FH_INEXACT | FH_INT, .follows_pytorch = true),
            FH_IN(self), FH_IN(tensor1), FH_IN(tensor2), FH_SCALAR(value), FH_OUT(out))
{
    return add_term(call, FH_MUL, FH_VALUES(self, tensor1, tensor2), value, out);
}
FH_IN_PLACE(aclnnInplaceAddcmul, aclnnAddcmul, FH_CONST_INOUT(selfRef), FH_IN(tensor1),
            FH_IN(tensor2), FH_SCALAR(value))

FH_OPERATOR(aclnnAddcdiv, ("aclnn_addcdiv.h", FH_INEXACT, .follows_pytorch = true), FH_IN(self),
            FH_IN(tensor1), FH_IN(tensor2), FH_SCALAR(value), FH_CONST_OUT(out))
{
    return add_term(call, FH_DIV, FH_VALUES(self, tensor1, tensor2), value, out);
}
FH_IN_PLACE(aclnnInplaceAddcdiv, aclnnAddcdiv, FH_CONST_INOUT(selfRef), FH_IN(tensor1),
            FH_IN(tensor2), FH_SCALAR(value))
