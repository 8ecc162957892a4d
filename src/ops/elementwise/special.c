/* Sinc, sums of exponentials, steps, divisors and real parts. */
#include "ops/elementwise/rules.h"

FH_OPERATOR(aclnnSinc, ("aclnn_sinc.h", FH_COMMON, .results = FH_INEXACT, .follows_pytorch = true),
            FH_IN(self), FH_OUT(out))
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

FH_OPERATOR(aclnnLogAddExp,
            ("aclnn_logaddexp.h", FH_REAL_OR_BOOL, .results = FH_FLT | FH_F64,
             .follows_pytorch = true),
            FH_IN(self), FH_IN(other), FH_OUT(out))
{
    return add_exponentials(call, self, other, 1, out);
}

FH_OPERATOR(aclnnLogAddExp2,
            ("aclnn_logaddexp2.h", FH_REAL_OR_BOOL, .results = FH_FLT | FH_F64,
             .follows_pytorch = true),
            FH_IN(self), FH_IN(other), FH_OUT(out))
{
    return add_exponentials(call, self, other, M_LN2, out);
}

FH_OPERATOR(aclnnHeaviside, ("aclnn_heaviside.h", FH_REAL_OR_BOOL, .follows_pytorch = true),
            FH_IN(input), FH_IN(values), FH_OUT(out))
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
FH_OPERATOR(aclnnGcd, ("aclnn_gcd.h", FH_I32 | FH_I64, .follows_pytorch = true), FH_IN(self),
            FH_IN(other), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    return fh_compute_promoted(call, FH_GCD, FH_VALUES(self, other), out);
}

FH_OPERATOR(aclnnReal, ("aclnn_real.h", FH_INEXACT, .follows_pytorch = true), FH_IN(self),
            FH_OUT(out))
{
    aclDataType dtype = self->view.dtype;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, out,
                          dtype == ACL_COMPLEX64    ? FH_F32
                          : dtype == ACL_COMPLEX128 ? FH_F64
                                                    : FH_DTYPE(dtype)));
    FH_TRY(fh_check_same_shape(out, self));
    fh_store(call, out, self);
    return 0;
}
