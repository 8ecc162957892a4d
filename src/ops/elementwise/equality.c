/* Comparisons of whole tensors, within a tolerance, and with a set. */
#include "ops/core/pointwise.h"
#include "ops/core/reshape.h"

FH_OPERATOR(aclnnEqual, ("aclnn_equal.h", FH_ALL), FH_IN(self), FH_IN(other), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_promote(call, FH_VALUES(self, other), &dtype));
    FH_TRY(fh_check_dtype(call, out, FH_BOOL));
    FH_TRY(fh_find_reduced_output(call, self, ~0U, false, &out));
    fh_store(call, out,
             fh_same_shape(&self->view, &other->view)
                 ? fh_reduce(call, FH_MIN, ACL_BOOL, fh_map(call, FH_EQ, dtype, self, other), ~0U)
                 : fh_integer(call, 0));
    return 0;
}

/* As in PyTorch, each step rounds to the dtype, and integers are measured as FLOAT. */
FH_OPERATOR(aclnnIsClose, ("aclnn_isclose.h", FH_REAL_OR_BOOL), FH_IN(self), FH_IN(other),
            FH_PLAIN(double, rtol), FH_PLAIN(double, atol), FH_PLAIN(bool, equalNan), FH_OUT(out))
{
    aclDataType own = self->view.dtype, dtype = fh_floating_dtype(own);
    FH_TRY(fh_check_kept_dtype(call, self, other));
    FH_TRY(fh_check_dtype(call, out, FH_BOOL));
    FH_TRY(fh_check_broadcast(FH_VALUES(self, other), out));
    if (!(rtol >= 0 && atol >= 0))
        return FH_REFUSE("rtol is %g and atol is %g; they must be 0 or more", rtol, atol);
    fh_value distance = fh_map(call, FH_ABS, dtype, fh_map(call, FH_SUB, dtype, self, other));
    fh_value allowed =
        fh_map(call, FH_ABS, dtype, fh_map(call, FH_MUL, dtype, other, fh_double(call, rtol)));
    allowed = fh_map(call, FH_ADD, dtype, allowed, fh_double(call, atol));
    fh_value is_near =
        fh_map(call, FH_LOGICAL_AND, ACL_BOOL, fh_map(call, FH_IS_FINITE, dtype, distance),
               fh_map(call, FH_LE, dtype, distance, allowed));
    if (equalNan)
        is_near = fh_map(call, FH_SELECT, ACL_BOOL, fh_map(call, FH_NE, own, self, self),
                         fh_map(call, FH_NE, own, other, other), is_near);
    fh_store(call, out,
             fh_map(call, FH_LOGICAL_OR, ACL_BOOL, is_near, fh_map(call, FH_EQ, own, self, other)));
    return 0;
}

FH_OPERATOR(aclnnIsInTensorScalar, ("aclnn_isin_tensor_scalar.h", FH_FLT | FH_F64 | FH_INT),
            FH_IN(element), FH_SCALAR(testElement), FH_PLAIN(bool, assumeUnique),
            FH_PLAIN(bool, invert), FH_OUT(out))
{
    (void)assumeUnique;
    FH_TRY(fh_check_listed(call, element));
    FH_TRY(fh_check_dtype(call, out, FH_BOOL));
    return fh_compute_promoted(call, invert ? FH_NE : FH_EQ, FH_VALUES(element, testElement), out);
}

FH_OPERATOR(aclnnIsInScalarTensor, ("aclnn_isin.h", FH_FLT | FH_F64 | FH_INT), FH_SCALAR(element),
            FH_IN(testElements), FH_PLAIN(bool, assumeUnique), FH_PLAIN(bool, invert), FH_OUT(out))
{
    aclDataType dtype;
    (void)assumeUnique;
    FH_TRY(fh_check_listed(call, testElements));
    FH_TRY(fh_promote(call, FH_VALUES(testElements, element), &dtype));
    FH_TRY(fh_check_dtype(call, out, FH_BOOL));
    FH_TRY(fh_find_reduced_output(call, testElements, ~0U, false, &out));
    fh_value tests = fh_map(call, invert ? FH_NE : FH_EQ, dtype, testElements, element);
    fh_store(call, out, fh_reduce(call, invert ? FH_MIN : FH_MAX, ACL_BOOL, tests, ~0U));
    return 0;
}
