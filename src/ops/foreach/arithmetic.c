/* Arithmetic on each member of a list: with one scalar, a list of scalars, or other lists. */
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/ternary.h"
#include "ops/foreach/members.h"

static int add_scaled(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                      fh_value out)
{
    return fh_compute_scaled(call, formula, inputs.items[0], inputs.items[1], inputs.items[2], out);
}

static int raise_to_scalar(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                           fh_value out)
{
    (void)formula;
    return fh_compute_power(call, inputs.items[0], inputs.items[1], out);
}

static int raise_scalar(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                        fh_value out)
{
    return fh_compute_promoted(call, formula, FH_VALUES(inputs.items[1], inputs.items[0]), out);
}

FH_OPERATOR(aclnnForeachAddScalarV2, ("aclnn_foreach_add_scalar_v2.h", FH_COMMON), FH_LIST_IN(x),
            FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_ADD, FH_MEMBERS_WITH(scalar, x), out);
}

FH_OPERATOR(aclnnForeachAddScalarList, ("aclnn_foreach_add_scalar_list.h", FH_COMMON),
            FH_LIST_IN(x), FH_SCALARS(scalars), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_ADD, FH_MEMBERS(x, scalars), out);
}

FH_OPERATOR(aclnnForeachAddListV2, ("aclnn_foreach_add_list_v2.h", FH_COMMON), FH_LIST_IN(x1),
            FH_LIST_IN(x2), FH_SCALAR(alpha), FH_LIST_OUT(out))
{
    return fh_for_each(call, add_scaled, FH_ADD, FH_MEMBERS_WITH(alpha, x1, x2), out);
}

FH_OPERATOR(aclnnForeachSubScalarV2, ("aclnn_foreach_sub_scalar_v2.h", FH_INEXACT | FH_INT),
            FH_LIST_IN(x), FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_SUB, FH_MEMBERS_WITH(scalar, x), out);
}

FH_OPERATOR(aclnnForeachSubScalarList, ("aclnn_foreach_sub_scalar_list.h", FH_INEXACT | FH_INT),
            FH_LIST_IN(x), FH_SCALARS(scalars), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_SUB, FH_MEMBERS(x, scalars), out);
}

FH_OPERATOR(aclnnForeachSubListV2, ("aclnn_foreach_sub_list_v2.h", FH_INEXACT | FH_INT),
            FH_LIST_IN(x1), FH_LIST_IN(x2), FH_SCALAR(alpha), FH_LIST_OUT(out))
{
    return fh_for_each(call, add_scaled, FH_SUB, FH_MEMBERS_WITH(alpha, x1, x2), out);
}

FH_OPERATOR(aclnnForeachMulScalarV2, ("aclnn_foreach_mul_scalar_v2.h", FH_COMMON), FH_LIST_IN(x),
            FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_MUL, FH_MEMBERS_WITH(scalar, x), out);
}

FH_OPERATOR(aclnnForeachMulScalarList, ("aclnn_foreach_mul_scalar_list.h", FH_COMMON),
            FH_LIST_IN(x), FH_SCALARS(scalars), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_MUL, FH_MEMBERS(x, scalars), out);
}

FH_OPERATOR(aclnnForeachMulList, ("aclnn_foreach_mul_list.h", FH_COMMON), FH_LIST_IN(x1),
            FH_LIST_IN(x2), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_MUL, FH_MEMBERS(x1, x2), out);
}

FH_OPERATOR(aclnnForeachDivScalarV2, ("aclnn_foreach_div_scalar_v2.h", FH_INEXACT), FH_LIST_IN(x),
            FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_DIV, FH_MEMBERS_WITH(scalar, x), out);
}

FH_OPERATOR(aclnnForeachDivScalarList, ("aclnn_foreach_div_scalar_list.h", FH_INEXACT),
            FH_LIST_IN(x), FH_SCALARS(scalars), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_DIV, FH_MEMBERS(x, scalars), out);
}

FH_OPERATOR(aclnnForeachDivList, ("aclnn_foreach_div_list.h", FH_INEXACT), FH_LIST_IN(x1),
            FH_LIST_IN(x2), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_DIV, FH_MEMBERS(x1, x2), out);
}

FH_OPERATOR(aclnnForeachMaximumScalarV2, ("aclnn_foreach_maximum_scalar_v2.h", FH_REAL_OR_BOOL),
            FH_LIST_IN(x), FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_MAXIMUM, FH_MEMBERS_WITH(scalar, x), out);
}

FH_OPERATOR(aclnnForeachMaximumScalarList, ("aclnn_foreach_maximum_scalar_list.h", FH_REAL_OR_BOOL),
            FH_LIST_IN(x), FH_SCALARS(scalars), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_MAXIMUM, FH_MEMBERS(x, scalars), out);
}

FH_OPERATOR(aclnnForeachMaximumList, ("aclnn_foreach_maximum_list.h", FH_REAL_OR_BOOL),
            FH_LIST_IN(x1), FH_LIST_IN(x2), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_MAXIMUM, FH_MEMBERS(x1, x2), out);
}

FH_OPERATOR(aclnnForeachMinimumScalarV2, ("aclnn_foreach_minimum_scalar_v2.h", FH_REAL_OR_BOOL),
            FH_LIST_IN(x), FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_MINIMUM, FH_MEMBERS_WITH(scalar, x), out);
}

FH_OPERATOR(aclnnForeachMinimumScalarList, ("aclnn_foreach_minimum_scalar_list.h", FH_REAL_OR_BOOL),
            FH_LIST_IN(x), FH_SCALARS(scalars), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_MINIMUM, FH_MEMBERS(x, scalars), out);
}

FH_OPERATOR(aclnnForeachMinimumList, ("aclnn_foreach_minimum_list.h", FH_REAL_OR_BOOL),
            FH_LIST_IN(x1), FH_LIST_IN(x2), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_MINIMUM, FH_MEMBERS(x1, x2), out);
}

FH_OPERATOR(aclnnForeachPowScalarV2, ("aclnn_foreach_pow_scalar_v2.h", FH_INEXACT | FH_INT),
            FH_LIST_IN(x), FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    return fh_for_each(call, raise_to_scalar, FH_POW, FH_MEMBERS_WITH(scalar, x), out);
}

FH_OPERATOR(aclnnForeachPowScalarList, ("aclnn_foreach_pow_scalar_list.h", FH_INEXACT | FH_INT),
            FH_LIST_IN(x), FH_SCALARS(scalars), FH_LIST_OUT(out))
{
    return fh_for_each(call, raise_to_scalar, FH_POW, FH_MEMBERS(x, scalars), out);
}

FH_OPERATOR(aclnnForeachPowList, ("aclnn_foreach_pow_list.h", FH_INEXACT | FH_INT), FH_LIST_IN(x1),
            FH_LIST_IN(x2), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_POW, FH_MEMBERS(x1, x2), out);
}

FH_OPERATOR(aclnnForeachPowScalarAndTensor,
            ("aclnn_foreach_pow_scalar_and_tensor.h", FH_INEXACT | FH_INT), FH_SCALAR(scalar),
            FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, raise_scalar, FH_POW, FH_MEMBERS_WITH(scalar, x), out);
}

FH_OPERATOR(aclnnForeachLerpScalar, ("aclnn_foreach_lerp_scalar.h", FH_INEXACT), FH_LIST_IN(x1),
            FH_LIST_IN(x2), FH_SCALAR(weight), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_interpolate, FH_LERP, FH_MEMBERS_WITH(weight, x1, x2), out);
}

FH_OPERATOR(aclnnForeachLerpList, ("aclnn_foreach_lerp_list.h", FH_INEXACT), FH_LIST_IN(x1),
            FH_LIST_IN(x2), FH_LIST_IN(weight), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_interpolate, FH_LERP, FH_MEMBERS(x1, x2, weight), out);
}

/* `weights` is a vector, with an element for each member. */
static int add_terms(struct fh_call *call, enum fh_formula formula, struct fh_members members,
                     fh_value weights, struct fh_list out)
{
    FH_TRY(fh_check_dtype(call, weights, FH_ALL));
    FH_TRY(fh_check_shape(weights, 1, &out.size));
    fh_value *each = fh_call_memory(call, (size_t)out.size * sizeof(fh_value));
    FH_TRY(call->status);
    for (int64_t i = 0; i < out.size; i++)
        each[i] = fh_as_one_element(call, fh_slice(call, weights, 0, i, 1));
    members.lists[3] = (struct fh_list){weights->name, out.size, each};
    return fh_for_each(call, fh_add_term, formula, members, out);
}

FH_OPERATOR(aclnnForeachAddcmulScalarV2, ("aclnn_foreach_addcmul_scalar_v2.h", FH_INEXACT | FH_INT),
            FH_LIST_IN(x1), FH_LIST_IN(x2), FH_LIST_IN(x3), FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_add_term, FH_ADD_PRODUCT, FH_MEMBERS_WITH(scalar, x1, x2, x3), out);
}

FH_OPERATOR(aclnnForeachAddcmulScalarList,
            ("aclnn_foreach_addcmul_scalar_list.h", FH_INEXACT | FH_INT), FH_LIST_IN(x1),
            FH_LIST_IN(x2), FH_LIST_IN(x3), FH_IN(scalars), FH_LIST_OUT(out))
{
    return add_terms(call, FH_ADD_PRODUCT, FH_MEMBERS(x1, x2, x3), scalars, out);
}

FH_OPERATOR(aclnnForeachAddcdivScalarV2, ("aclnn_foreach_addcdiv_scalar_v2.h", FH_INEXACT),
            FH_LIST_IN(x1), FH_LIST_IN(x2), FH_LIST_IN(x3), FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_add_term, FH_ADD_QUOTIENT, FH_MEMBERS_WITH(scalar, x1, x2, x3),
                       out);
}

FH_OPERATOR(aclnnForeachAddcdivScalarList, ("aclnn_foreach_addcdiv_scalar_list.h", FH_INEXACT),
            FH_LIST_IN(x1), FH_LIST_IN(x2), FH_LIST_IN(x3), FH_IN(scalars), FH_LIST_OUT(out))
{
    return add_terms(call, FH_ADD_QUOTIENT, FH_MEMBERS(x1, x2, x3), scalars, out);
}
