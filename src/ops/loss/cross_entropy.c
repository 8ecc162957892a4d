#include "ops/core/declare.h"

/* Each row of `labels` is a distribution. `backprop` is the gradient of its row's loss. */
FH_OPERATOR(aclnnSoftmaxCrossEntropyWithLogits,
            ("aclnn_softmax_cross_entropy_with_logits.h", FH_FLT), FH_IN(features), FH_IN(labels),
            FH_OUT(loss), FH_OUT(backprop))
{
    enum { CLASSES = 1U << 1 };
    FH_TRY(fh_check_kept_dtype(call, features, labels));
    FH_TRY(fh_check_same_dtype(loss, features));
    FH_TRY(fh_check_same_dtype(backprop, features));
    FH_TRY(fh_check_rank(features, 2, 2));
    FH_TRY(fh_check_same_shape(labels, features));
    FH_TRY(fh_check_shape(loss, 1, features->view.dims));
    FH_TRY(fh_check_same_shape(backprop, features));

    fh_value log_probs =
        fh_normalise(call, FH_LOG_SOFTMAX, features, CLASSES, 0, (struct fh_norm_operands){0});
    fh_value products = fh_map(call, FH_MUL, ACL_FLOAT, labels, log_probs);
    fh_store(
        call, fh_with_axis_at(call, loss, 1),
        fh_map(call, FH_NEG, ACL_FLOAT, fh_reduce(call, FH_SUM, ACL_FLOAT, products, CLASSES)));
    fh_store(call, backprop,
             fh_map(call, FH_SUB, ACL_FLOAT, fh_map(call, FH_EXP, ACL_FLOAT, log_probs), labels));
    return 0;
}
