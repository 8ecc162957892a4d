#include "ops/elementwise/arithmetic.h"

int fh_compute_scaled(struct fh_call *call, enum fh_formula formula, fh_value left, fh_value right,
                      fh_value alpha, fh_value out)
{
    aclDataType dtype;
    FH_TRY(fh_promote(call, FH_VALUES(left, right), &dtype));
    FH_TRY(fh_check_alpha(call, alpha, dtype));
    if (fh_scalar_is(alpha, 1))
        return fh_compute(call, formula, dtype, FH_VALUES(left, right), out);
    return fh_compute(call, formula == FH_ADD ? FH_ADD_SCALED : FH_SUB_SCALED, dtype,
                      FH_VALUES(left, right, alpha), out);
}

FH_OPERATOR(aclnnAdd, ("aclnn_add.h", FH_COMMON), FH_IN(self), FH_IN(other), FH_SCALAR(alpha),
            FH_OUT(out))
{
    return fh_compute_scaled(call, FH_ADD, self, other, alpha, out);
}
FH_IN_PLACE(aclnnInplaceAdd, aclnnAdd, FH_CONST_INOUT(selfRef), FH_IN(other), FH_SCALAR(alpha))

FH_OPERATOR(aclnnAdds, ("aclnn_add.h", FH_COMMON), FH_IN(self), FH_SCALAR(other), FH_SCALAR(alpha),
            FH_OUT(out))
{
    return fh_compute_scaled(call, FH_ADD, self, other, alpha, out);
}
FH_IN_PLACE(aclnnInplaceAdds, aclnnAdds, FH_CONST_INOUT(selfRef), FH_SCALAR(other),
            FH_SCALAR(alpha))

FH_OPERATOR(aclnnSub, ("aclnn_sub.h", FH_COMMON), FH_IN(self), FH_IN(other), FH_SCALAR(alpha),
            FH_OUT(out))
{
    return fh_compute_scaled(call, FH_SUB, self, other, alpha, out);
}
FH_IN_PLACE(aclnnInplaceSub, aclnnSub, FH_INOUT(selfRef), FH_IN(other), FH_SCALAR(alpha))

FH_OPERATOR(aclnnSubs, ("aclnn_sub.h", FH_COMMON), FH_IN(self), FH_SCALAR(other), FH_SCALAR(alpha),
            FH_OUT(out))
{
    return fh_compute_scaled(call, FH_SUB, self, other, alpha, out);
}
FH_IN_PLACE(aclnnInplaceSubs, aclnnSubs, FH_INOUT(selfRef), FH_SCALAR(other), FH_SCALAR(alpha))

FH_OPERATOR(aclnnRsub, ("aclnn_rsub.h", FH_COMMON), FH_IN(self), FH_IN(other), FH_SCALAR(alpha),
            FH_OUT(out))
{
    return fh_compute_scaled(call, FH_SUB, other, self, alpha, out);
}

FH_OPERATOR(aclnnRsubs, ("aclnn_rsub.h", FH_COMMON), FH_IN(self), FH_SCALAR(other),
            FH_SCALAR(alpha), FH_OUT(out))
{
    return fh_compute_scaled(call, FH_SUB, other, self, alpha, out);
}

FH_OPERATOR(aclnnMul, ("aclnn_mul.h", FH_COMMON), FH_IN(self), FH_IN(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_MUL, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceMul, aclnnMul, FH_INOUT(selfRef), FH_IN(other))

FH_OPERATOR(aclnnMuls, ("aclnn_mul.h", FH_COMMON), FH_IN(self), FH_SCALAR(other), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_MUL, FH_VALUES(self, other), out);
}
FH_IN_PLACE(aclnnInplaceMuls, aclnnMuls, FH_INOUT(selfRef), FH_SCALAR(other))

FH_OPERATOR(aclnnPowTensorTensor, ("aclnn_pow_tensor_tensor.h", FH_INEXACT | FH_INT), FH_IN(self),
            FH_IN(exponent), FH_OUT(out))
{
    return fh_compute_promoted(call, FH_POW, FH_VALUES(self, exponent), out);
}
FH_IN_PLACE(aclnnInplacePowTensorTensor, aclnnPowTensorTensor, FH_INOUT(selfRef), FH_IN(exponent))

int fh_compute_power(struct fh_call *call, fh_value self, fh_value exponent, fh_value out)
{
    /* The usual exponents take the short ways that PyTorch takes. */
    static const struct {
        double exponent;
        enum fh_formula formula;
    } short_ways[] = {{1, FH_IDENTITY},
                      {2, FH_SQUARE},
                      {3, FH_CUBE},
                      {0.5, FH_POW_HALF},
                      {-0.5, FH_POW_MINUS_HALF},
                      {-1, FH_RECIPROCAL},
                      {-2, FH_RECIPROCAL_SQUARE}};
    aclDataType dtype;
    FH_TRY(fh_promote(call, FH_VALUES(self, exponent), &dtype));
    if (!fh_dtype_in(dtype, FH_INEXACT) && fh_scalar_number(exponent).real < 0)
        return FH_REFUSE("exponent is %s; for integers it must not be negative",
                         fh_scalar_text(exponent).chars);
    for (size_t i = 0; i < FH_COUNT_OF(short_ways); i++)
        if (fh_scalar_is(exponent, short_ways[i].exponent))
            return fh_compute(call, short_ways[i].formula, dtype, FH_VALUES(self), out);
    return fh_compute(call, FH_POW, dtype, FH_VALUES(self, exponent), out);
}

FH_OPERATOR(aclnnPowTensorScalar, ("aclnn_pow.h", FH_COMMON), FH_IN(self), FH_SCALAR(exponent),
            FH_CONST_OUT(out))
{
    return fh_compute_power(call, self, exponent, out);
}
FH_IN_PLACE(aclnnInplacePowTensorScalar, aclnnPowTensorScalar, FH_CONST_INOUT(self),
            FH_SCALAR(exponent))

FH_OPERATOR(aclnnPowScalarTensor, ("aclnn_pow.h", FH_INEXACT | FH_INT), FH_SCALAR(self),
            FH_IN(exponent), FH_CONST_OUT(out))
{
    return fh_compute_promoted(call, FH_POW, FH_VALUES(self, exponent), out);
}
