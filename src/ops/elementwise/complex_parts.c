/* Complex numbers from their parts, and back. */
#include "ops/core/expressions.h"

enum part { REAL, IMAGINARY };

static aclDataType dtype_of_parts(aclDataType dtype)
{
    return dtype == ACL_COMPLEX64 ? ACL_FLOAT : dtype == ACL_COMPLEX128 ? ACL_DOUBLE : dtype;
}

/* A view, since arithmetic would turn an infinite part into NaN. */
static fh_value part_of(struct fh_call *call, fh_value numbers, enum part part)
{
    struct fh_value_data *result = fh_derive(call, numbers);
    result->view.dtype = dtype_of_parts(result->view.dtype);
    result->view.width /= 2;
    result->view.offset = result->view.count > 0 ? 2 * result->view.offset + part : 0;
    for (int axis = 0; axis < result->view.rank; axis++)
        result->view.strides[axis] *= result->view.count > 0 && result->view.dims[axis] > 1 ? 2 : 0;
    fh_remeasure(&result->view);
    return result;
}

static int check_parts(struct fh_call *call, fh_value one, fh_value other, fh_value out)
{
    FH_TRY(fh_check_listed(call, one));
    FH_TRY(fh_check_listed(call, other));
    FH_TRY(fh_check_dtype(call, out, FH_CPLX));
    return fh_check_broadcast(FH_VALUES(one, other), out);
}

static void store_parts(struct fh_call *call, fh_value out, fh_value real, fh_value imaginary)
{
    fh_store(call, part_of(call, out, REAL), real);
    fh_store(call, part_of(call, out, IMAGINARY), imaginary);
}

FH_OPERATOR(aclnnComplex, ("aclnn_complex.h", FH_F32 | FH_F64, .results = FH_CPLX), FH_IN(real),
            FH_IN(imag), FH_OUT(out))
{
    FH_TRY(check_parts(call, real, imag, out));
    store_parts(call, out, real, imag);
    return 0;
}

FH_OPERATOR(aclnnPolar, ("aclnn_polar.h", FH_F32 | FH_F64, .results = FH_CPLX), FH_IN(input),
            FH_IN(angle), FH_OUT(out))
{
    aclDataType dtype = dtype_of_parts(out->view.dtype);
    FH_TRY(check_parts(call, input, angle, out));
    store_parts(call, out, FH_OF(MUL, input, FH_OF(COS, angle)),
                FH_OF(MUL, input, FH_OF(SIN, angle)));
    return 0;
}

FH_OPERATOR(aclnnReal, ("aclnn_real.h", FH_INEXACT), FH_IN(self), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, out, FH_DTYPE(dtype_of_parts(self->view.dtype))));
    FH_TRY(fh_check_same_shape(out, self));
    fh_store(call, out, self);
    return 0;
}

FH_OPERATOR(aclnnAngleV2, ("aclnn_angle_v2.h", FH_COMMON, .results = FH_FLT | FH_F64), FH_IN(x),
            FH_OUT(out))
{
    aclDataType dtype = dtype_of_parts(fh_floating_dtype(x->view.dtype));
    FH_TRY(fh_check_listed(call, x));
    if (!fh_dtype_in(x->view.dtype, FH_CPLX)) {
        FH_TRY(fh_check_same_shape(out, x));
        fh_value zero_or_nan = FH_OF(SELECT, FH_OF(EQ, x, x), FH_NUMBER(0), x);
        return fh_compute(call, FH_SELECT, dtype,
                          FH_VALUES(FH_OF(LT, x, FH_NUMBER(0)), FH_NUMBER(M_PI), zero_or_nan), out);
    }
    return fh_compute(call, FH_ATAN2, dtype,
                      FH_VALUES(part_of(call, x, IMAGINARY), part_of(call, x, REAL)), out);
}
