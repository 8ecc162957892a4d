/* The older Foreach operators, whose scalar is a tensor of one element. */
#include "ops/core/pointwise.h"

static int combine_each(struct fh_call *call, enum fh_formula formula, struct fh_list x,
                        fh_value scalar, struct fh_list out)
{
    FH_TRY(fh_check_same_size(out, x));
    FH_TRY(fh_check_dtype(call, scalar, FH_REAL_OR_BOOL));
    scalar = fh_as_one_element(call, scalar);
    FH_TRY(fh_check_shape(scalar, 0, scalar->view.dims));
    for (int64_t i = 0; i < x.size; i++) {
        aclDataType dtype = x.items[i]->view.dtype;
        FH_TRY(fh_check_listed(call, x.items[i]));
        if (formula == FH_DIV || fh_is_inexact(scalar))
            dtype = fh_floating_dtype(dtype);
        FH_TRY(fh_compute(call, formula, fh_computing_dtype(dtype), FH_VALUES(x.items[i], scalar),
                          out.items[i]));
    }
    return 0;
}

FH_OPERATOR(aclnnForeachAddScalar, ("aclnn_foreach_add_scalar.h", FH_INEXACT | FH_INT),
            FH_LIST_IN(x), FH_IN(scalar), FH_LIST_OUT(out))
{
    return combine_each(call, FH_ADD, x, scalar, out);
}

FH_OPERATOR(aclnnForeachSubScalar, ("aclnn_foreach_sub_scalar.h", FH_INEXACT | FH_INT),
            FH_LIST_IN(x), FH_IN(scalar), FH_LIST_OUT(out))
{
    return combine_each(call, FH_SUB, x, scalar, out);
}

FH_OPERATOR(aclnnForeachMulScalar, ("aclnn_foreach_mul_scalar.h", FH_INEXACT | FH_INT),
            FH_LIST_IN(x), FH_IN(scalar), FH_LIST_OUT(out))
{
    return combine_each(call, FH_MUL, x, scalar, out);
}

FH_OPERATOR(aclnnForeachDivScalar, ("aclnn_foreach_div_scalar.h", FH_INEXACT | FH_INT),
            FH_LIST_IN(x), FH_IN(scalar), FH_LIST_OUT(out))
{
    return combine_each(call, FH_DIV, x, scalar, out);
}
