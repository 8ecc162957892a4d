/* softmax(scale x) along the last axis, where a masked score counts as -10000. */
#include "ops/core/expressions.h"

static const aclDataType dtype = ACL_FLOAT;

static int check_scores(struct fh_call *call, fh_value x, fh_value mask, bool is_causal,
                        fh_value out)
{
    FH_TRY(fh_check_kept_dtype(call, x, out));
    FH_TRY(fh_check_rank(x, 1, FH_MAX_RANK));
    FH_TRY(fh_check_same_shape(out, x));
    FH_TRY(fh_check_dtype(call, mask, FH_BOOL));
    FH_TRY(fh_check_broadcasts_to(mask, x->name, x->view.rank, x->view.dims));
    return fh_check_choice("fixedTriuMask", is_causal, 0, 0, "false");
}

FH_OPERATOR(aclnnScaledMaskedSoftmax, ("aclnn_scaled_masked_softmax.h", FH_FLT), FH_IN(x),
            FH_IN(mask), FH_PLAIN(double, scale), FH_PLAIN(bool, fixedTriuMask), FH_OUT(y))
{
    FH_TRY(check_scores(call, x, mask, fixedTriuMask, y));
    fh_value scores = FH_OF(SELECT, mask, FH_NUMBER(-10000), FH_OF(MUL, x, FH_NUMBER(scale)));
    fh_store(call, y,
             fh_normalise(call, FH_SOFTMAX, scores, 1U << (x->view.rank - 1), 0,
                          (struct fh_norm_operands){0}));
    return 0;
}

FH_OPERATOR(aclnnScaledMaskedSoftmaxBackward, ("aclnn_scaled_masked_softmax_backward.h", FH_FLT),
            FH_IN(gradOutput), FH_IN(y), FH_IN(mask), FH_PLAIN(double, scale),
            FH_PLAIN(bool, fixedTriuMask), FH_OUT(out))
{
    FH_TRY(check_scores(call, gradOutput, mask, fixedTriuMask, out));
    FH_TRY(fh_check_same_dtype(y, gradOutput));
    FH_TRY(fh_check_same_shape(y, gradOutput));
    fh_value weighted = FH_OF(MUL, gradOutput, y),
             sums = fh_reduce(call, FH_SUM, dtype, weighted, 1U << (y->view.rank - 1));
    fh_store(call, out,
             FH_OF(SELECT, mask, FH_NUMBER(0),
                   FH_OF(MUL, FH_OF(SUB_SCALED, weighted, y, sums), FH_NUMBER(scale))));
    return 0;
}
