/* Special functions of real numbers, and the greatest common divisor. */
#include "ops/core/expressions.h"

#define OF_REALS FH_REAL_OR_BOOL, .results = FH_FLT | FH_F64

FH_OPERATOR(aclnnSinc, ("aclnn_sinc.h", FH_COMMON, .results = FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    if (!fh_dtype_in(self->view.dtype, FH_CPLX))
        return fh_compute_floating(call, FH_SINC, FH_VALUES(self), out);
    const aclDataType dtype = ACL_COMPLEX128;
    fh_value angle = fh_map(call, FH_MUL, dtype, self, fh_double(call, M_PI));
    fh_value ratio = fh_map(call, FH_DIV, dtype, fh_map(call, FH_SIN, dtype, angle), angle);
    return fh_compute(call, FH_SELECT, dtype,
                      FH_VALUES(fh_cast(call, self, ACL_BOOL), ratio, fh_integer(call, 1)), out);
}
FH_IN_PLACE(aclnnInplaceSinc, aclnnSinc, FH_INOUT(selfRef))

static int add_exponentials(struct fh_call *call, fh_value self, fh_value other, double log_of_base,
                            fh_value out)
{
    return fh_compute_floating(call, FH_LOG_ADD_EXP,
                               FH_VALUES(self, other, fh_double(call, log_of_base)), out);
}

FH_OPERATOR(aclnnLogAddExp, ("aclnn_logaddexp.h", FH_WIDE_UINT | OF_REALS), FH_IN(self),
            FH_IN(other), FH_OUT(out))
{
    return add_exponentials(call, self, other, 1, out);
}

FH_OPERATOR(aclnnLogAddExp2, ("aclnn_logaddexp2.h", OF_REALS), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    return add_exponentials(call, self, other, M_LN2, out);
}

FH_OPERATOR(aclnnHeaviside, ("aclnn_heaviside.h", FH_REAL_OR_BOOL), FH_IN(input), FH_IN(values),
            FH_OUT(out))
{
    aclDataType dtype;
    fh_value zero = fh_integer(call, 0);
    FH_TRY(fh_promote(call, FH_VALUES(input, values), &dtype));
    FH_TRY(fh_check_broadcast(FH_VALUES(input, values), out));
    return fh_compute(call, FH_SELECT, dtype,
                      FH_VALUES(fh_map(call, FH_EQ, dtype, input, zero), values,
                                fh_map(call, FH_GT, dtype, input, zero)),
                      out);
}

/* asnumpy's tests record that a card refuses the narrower integers. */
FH_OPERATOR(aclnnGcd, ("aclnn_gcd.h", FH_INT), FH_IN(self), FH_IN(other), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    return fh_compute_promoted(call, FH_GCD, FH_VALUES(self, other), out);
}

FH_OPERATOR(aclnnErfc, ("aclnn_erfc.h", FH_WIDE_UINT | OF_REALS), FH_IN(self), FH_OUT(out))
{
    return fh_compute_floating(call, FH_ERFC, FH_VALUES(self), out);
}
FH_IN_PLACE(aclnnInplaceErfc, aclnnErfc, FH_INOUT(selfRef))

/* For y in [0, 1): Winitzki's guess, which is within 0.4%, and then steps of Halley's method. */
static fh_value inverse_erf(struct fh_call *call, fh_value y)
{
    const aclDataType dtype = ACL_DOUBLE;
    const double shape = 0.147;
    fh_value logs = FH_OF(LOG1P, FH_OF(NEG, FH_OF(SQUARE, y))),
             middle = FH_OF(ADD_SCALED, FH_NUMBER(2 / M_PI / shape), logs, FH_NUMBER(0.5)),
             excess = FH_OF(MUL, logs, FH_NUMBER(-1 / shape)),
             root = FH_OF(SQRT, FH_OF(ADD_SCALED, excess, middle, middle)),
             z = FH_OF(SQRT, FH_OF(DIV, excess, FH_OF(ADD, root, middle)));
    fh_value is_small = FH_OF(LT, y, FH_NUMBER(0.5)), rest = FH_OF(SUB, FH_NUMBER(1), y);
    for (int round = 0; round < 3; round++) {
        fh_value miss = FH_OF(SELECT, is_small, FH_OF(SUB, FH_OF(ERF, z), y),
                              FH_OF(SUB, rest, FH_OF(ERFC, z))),
                 slope =
                     FH_OF(MUL, FH_OF(EXP, FH_OF(NEG, FH_OF(SQUARE, z))), FH_NUMBER(M_2_SQRTPI));
        z = FH_OF(SUB, z, FH_OF(DIV, miss, FH_OF(ADD_SCALED, slope, z, miss)));
    }
    return z;
}

FH_OPERATOR(aclnnErfinv, ("aclnn_erfinv.h", OF_REALS), FH_IN(self), FH_OUT(out))
{
    const aclDataType dtype = ACL_DOUBLE;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_same_shape(out, self));
    if (self->view.dtype != ACL_DOUBLE && out->view.dtype != ACL_DOUBLE)
        return fh_compute_floating(call, FH_ERFINV, FH_VALUES(self), out);
    fh_value y = FH_OF(ABS, self), size = FH_OF(SELECT, FH_OF(EQ, y, FH_NUMBER(1)),
                                                FH_NUMBER(INFINITY), inverse_erf(call, y));
    return fh_compute(call, FH_MUL, dtype, FH_VALUES(FH_OF(SIGN, self), size), out);
}
FH_IN_PLACE(aclnnInplaceErfinv, aclnnErfinv, FH_INOUT(selfRef))

/* x log y, which is 0 where x is, unless y is NaN. */
static int times_logarithm(struct fh_call *call, fh_value x, fh_value y, fh_value out)
{
    aclDataType dtype;
    FH_TRY(fh_promote(call, FH_VALUES(x, y), &dtype));
    FH_TRY(fh_check_real_scalars(call, FH_VALUES(x, y)));
    FH_TRY(fh_check_broadcast(FH_VALUES(x, y), out));
    dtype = fh_computing_dtype(fh_floating_dtype(dtype));
    x = fh_in_memory(call, fh_is_scalar(x) ? fh_scalar_as(call, x, dtype) : x);
    y = fh_in_memory(call, fh_is_scalar(y) ? fh_scalar_as(call, y, dtype) : y);
    fh_value is_zero =
        fh_map(call, FH_LOGICAL_AND, ACL_BOOL, FH_OF(EQ, x, FH_NUMBER(0)), FH_OF(EQ, y, y));
    return fh_compute(call, FH_SELECT, dtype,
                      FH_VALUES(is_zero, FH_NUMBER(0), FH_OF(MUL, x, FH_OF(LOG, y))), out);
}

FH_OPERATOR(aclnnXLogYTensor, ("aclnn_xlogy_tensor.h", OF_REALS), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    return times_logarithm(call, self, other, out);
}

FH_OPERATOR(aclnnXLogYScalarOther, ("aclnn_xlogy_scalar_other.h", OF_REALS), FH_IN(self),
            FH_SCALAR(other), FH_OUT(out))
{
    return times_logarithm(call, self, other, out);
}
FH_IN_PLACE(aclnnInplaceXLogYScalarOther, aclnnXLogYScalarOther, FH_INOUT(selfRef),
            FH_SCALAR(other))

FH_OPERATOR(aclnnXLogYScalarSelf, ("aclnn_xlogy_scalar_self.h", OF_REALS), FH_SCALAR(self),
            FH_IN(other), FH_OUT(out))
{
    return times_logarithm(call, self, other, out);
}
