/* A function of each member of a list. */
#include "ops/foreach/members.h"
#include "ops/reduction/vector_norm.h"

FH_OPERATOR(aclnnForeachAbs, ("aclnn_foreach_abs.h", FH_REAL_OR_BOOL), FH_LIST_IN(x),
            FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_ABS, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachNeg, ("aclnn_foreach_neg.h", FH_INEXACT | FH_INT), FH_LIST_IN(x),
            FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_NEG, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachSign, ("aclnn_foreach_sign.h", FH_REAL_OR_BOOL), FH_LIST_IN(x),
            FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_SIGN, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachReciprocal, ("aclnn_foreach_reciprocal.h", FH_INEXACT), FH_LIST_IN(x),
            FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_RECIPROCAL, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachSqrt, ("aclnn_foreach_sqrt.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_SQRT, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachExp, ("aclnn_foreach_exp.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_EXP, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachErfc, ("aclnn_foreach_erfc.h", FH_FLT | FH_F64), FH_LIST_IN(x),
            FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_ERFC, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachExpm1, ("aclnn_foreach_expm1.h", FH_INEXACT), FH_LIST_IN(x),
            FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_EXPM1, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachLog, ("aclnn_foreach_log.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_LOG, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachLog2, ("aclnn_foreach_log2.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_LOG2, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachLog10, ("aclnn_foreach_log10.h", FH_INEXACT), FH_LIST_IN(x),
            FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_LOG10, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachLog1p, ("aclnn_foreach_log1p.h", FH_INEXACT), FH_LIST_IN(x),
            FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_LOG1P, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachSin, ("aclnn_foreach_sin.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_SIN, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachCos, ("aclnn_foreach_cos.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_COS, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachTan, ("aclnn_foreach_tan.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_TAN, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachAsin, ("aclnn_foreach_asin.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_ASIN, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachAcos, ("aclnn_foreach_acos.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_ACOS, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachAtan, ("aclnn_foreach_atan.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_ATAN, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachSinh, ("aclnn_foreach_sinh.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_SINH, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachCosh, ("aclnn_foreach_cosh.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_COSH, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachTanh, ("aclnn_foreach_tanh.h", FH_INEXACT), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_TANH, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachSigmoid, ("aclnn_foreach_sigmoid.h", FH_INEXACT), FH_LIST_IN(x),
            FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_SIGMOID, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachErf, ("aclnn_foreach_erf.h", FH_FLT | FH_F64), FH_LIST_IN(x),
            FH_LIST_OUT(out))
{
    return fh_for_each(call, fh_compute_promoted, FH_ERF, FH_MEMBERS(x), out);
}

static int round_member(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                        fh_value out)
{
    fh_value x = inputs.items[0];
    if (formula != FH_SUB)
        return fh_compute_kept(call, fh_is_inexact(x) ? formula : FH_IDENTITY, x, out);
    fh_value whole = fh_is_inexact(x) ? fh_map(call, FH_TRUNC, x->view.dtype, x) : x;
    return fh_compute(call, FH_SUB, x->view.dtype, FH_VALUES(x, whole), out);
}

FH_OPERATOR(aclnnForeachRoundOffNumberV2,
            ("aclnn_foreach_round_off_number_v2.h", FH_FLT | FH_F64 | FH_INT), FH_LIST_IN(x),
            FH_SCALAR(roundMode), FH_LIST_OUT(out))
{
    static const struct {
        int mode;
        enum fh_formula formula;
    } modes[] = {{1, FH_ROUND}, {2, FH_FLOOR}, {3, FH_CEIL}, {5, FH_TRUNC}, {7, FH_SUB}};
    FH_TRY(fh_check_dtype(call, roundMode, FH_INT));
    for (size_t i = 0; i < FH_COUNT_OF(modes); i++)
        if (fh_scalar_is(roundMode, modes[i].mode))
            return fh_for_each(call, round_member, modes[i].formula, FH_MEMBERS(x), out);
    return FH_REFUSE(
        "roundMode is %s; it must be 1 (nearest), 2 (floor), 3 (ceil), 5 (trunc) or 7 (frac)",
        fh_scalar_text(roundMode).chars);
}

static int copy_member(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                       fh_value out)
{
    (void)formula;
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_same_shape(out, inputs.items[0]));
    fh_store(call, out, inputs.items[0]);
    return 0;
}

FH_OPERATOR(aclnnForeachCopy, ("aclnn_foreach_copy.h", FH_ALL), FH_LIST_IN(x), FH_LIST_OUT(out))
{
    return fh_for_each(call, copy_member, FH_IDENTITY, FH_MEMBERS(x), out);
}

FH_OPERATOR(aclnnForeachZeroInplace, ("aclnn_foreach_zero_inplace.h", FH_ALL, .only_fills = true),
            FH_LIST_OUT(x))
{
    for (int64_t i = 0; i < x.size; i++) {
        FH_TRY(fh_check_listed(call, x.items[i]));
        fh_store(call, x.items[i], fh_integer(call, 0));
    }
    return 0;
}

FH_OPERATOR(aclnnForeachNorm, ("aclnn_foreach_norm.h", FH_FLT | FH_F64), FH_LIST_IN(x),
            FH_SCALAR(scalar), FH_LIST_OUT(out))
{
    FH_TRY(fh_check_same_size(out, x));
    for (int64_t i = 0; i < x.size; i++) {
        fh_value input = x.items[i], norm = fh_as_one_element(call, out.items[i]);
        FH_TRY(fh_check_kept_dtype(call, input, norm));
        FH_TRY(fh_check_shape(norm, 0, input->view.dims));
        FH_TRY(fh_check_norm_order(call, scalar, input, ~0U));
        fh_store(call, fh_with_rank(call, norm, input->view.rank),
                 fh_vector_norm(call, fh_computing_dtype(input->view.dtype), input, scalar, ~0U));
    }
    return 0;
}
