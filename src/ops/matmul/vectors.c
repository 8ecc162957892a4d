/* The matrix-vector product and the outer product. */
#include "ops/core/pointwise.h"

FH_OPERATOR(aclnnMv, ("aclnn_mv.h", FH_INEXACT | FH_INT), FH_IN(self), FH_IN(vec), FH_OUT(out),
            FH_PLAIN(int8_t, cubeMathType))
{
    aclDataType dtype;
    FH_TRY(fh_check_math_type(call, cubeMathType, -1, FH_VALUES(self, vec)));
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_promote(call, FH_VALUES(self, vec), &dtype));
    FH_TRY(fh_check_result(call, out, dtype));
    FH_TRY(fh_check_rank(self, 2, 2));
    FH_TRY(fh_check_rank(vec, 1, 1));
    FH_TRY(fh_check_inner_sizes(self, vec));
    FH_TRY(fh_check_shape(out, 1, self->view.dims));
    fh_store(call, fh_with_axis_at(call, out, 1),
             fh_matmul(call, dtype, self, fh_with_axis_at(call, vec, 1)));
    return 0;
}

FH_OPERATOR(aclnnGer, ("aclnn_ger.h", FH_COMMON), FH_IN(self), FH_IN(vec2), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_rank(self, 1, 1));
    FH_TRY(fh_check_rank(vec2, 1, 1));
    return fh_compute_promoted(call, FH_MUL, FH_VALUES(fh_with_axis_at(call, self, 1), vec2), out);
}
