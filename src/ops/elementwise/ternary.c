#include "ops/elementwise/ternary.h"

/* Finds the dtype of all the inputs but the last, which is their weight. */
static int check_weighted(const struct fh_call *call, struct fh_list inputs, fh_value out,
                          aclDataType *dtype)
{
    struct fh_list tensors = {inputs.name, inputs.size - 1, inputs.items};
    FH_TRY(fh_check_listed(call, tensors.items[0]));
    FH_TRY(fh_promote(call, tensors, dtype));
    FH_TRY(fh_check_dtype(call, inputs.items[tensors.size],
                          fh_dtype_in(*dtype, FH_CPLX) ? FH_ALL : FH_ALL & ~FH_CPLX));
    FH_TRY(fh_check_result(call, out, *dtype));
    *dtype = fh_computing_dtype(*dtype);
    return fh_check_broadcast(inputs, out);
}

int fh_add_term(struct fh_call *call, enum fh_formula formula, struct fh_list inputs, fh_value out)
{
    aclDataType dtype;
    const fh_value *x = inputs.items;
    FH_TRY(check_weighted(call, inputs, out, &dtype));
    if (fh_formula_takes(formula, dtype)) {
        fh_store(call, out, fh_map_list(call, formula, dtype, inputs));
        return 0;
    }
    fh_value term = fh_map(call, formula == FH_ADD_PRODUCT ? FH_MUL : FH_DIV, dtype, x[1], x[2]);
    fh_store(call, out, fh_map(call, FH_ADD_SCALED, dtype, x[0], term, x[3]));
    return 0;
}

int fh_interpolate(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                   fh_value out)
{
    aclDataType dtype;
    const fh_value *x = inputs.items;
    FH_TRY(check_weighted(call, inputs, out, &dtype));
    fh_store(call, out,
             fh_formula_takes(formula, dtype)
                 ? fh_map_list(call, formula, dtype, inputs)
                 : fh_map(call, FH_ADD_SCALED, dtype, x[0], fh_map(call, FH_SUB, dtype, x[1], x[0]),
                          x[2]));
    return 0;
}

FH_OPERATOR(aclnnAddcmul, ("aclnn_addcmul.h", FH_INEXACT | FH_INT), FH_IN(self), FH_IN(tensor1),
            FH_IN(tensor2), FH_SCALAR(value), FH_OUT(out))
{
    return fh_add_term(call, FH_ADD_PRODUCT, FH_VALUES(self, tensor1, tensor2, value), out);
}
FH_IN_PLACE(aclnnInplaceAddcmul, aclnnAddcmul, FH_CONST_INOUT(selfRef), FH_IN(tensor1),
            FH_IN(tensor2), FH_SCALAR(value))

FH_OPERATOR(aclnnAddcdiv, ("aclnn_addcdiv.h", FH_INEXACT), FH_IN(self), FH_IN(tensor1),
            FH_IN(tensor2), FH_SCALAR(value), FH_CONST_OUT(out))
{
    return fh_add_term(call, FH_ADD_QUOTIENT, FH_VALUES(self, tensor1, tensor2, value), out);
}
FH_IN_PLACE(aclnnInplaceAddcdiv, aclnnAddcdiv, FH_CONST_INOUT(selfRef), FH_IN(tensor1),
            FH_IN(tensor2), FH_SCALAR(value))

FH_OPERATOR(aclnnLerp, ("aclnn_lerp_tensor.h", FH_INEXACT), FH_IN(self), FH_IN(end), FH_IN(weight),
            FH_OUT(out))
{
    return fh_interpolate(call, FH_LERP, FH_VALUES(self, end, weight), out);
}
FH_IN_PLACE(aclnnInplaceLerp, aclnnLerp, FH_INOUT(selfRef), FH_IN(end), FH_IN(weight))

FH_OPERATOR(aclnnLerps, ("aclnn_lerp_scalar.h", FH_INEXACT), FH_IN(self), FH_IN(end),
            FH_SCALAR(weight), FH_OUT(out))
{
    return fh_interpolate(call, FH_LERP, FH_VALUES(self, end, weight), out);
}
FH_IN_PLACE(aclnnInplaceLerps, aclnnLerps, FH_INOUT(selfRef), FH_IN(end), FH_SCALAR(weight))
