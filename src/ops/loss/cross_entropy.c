#include "ops/core/expressions.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"

enum { CLASSES = 1U << 1 };

/* Each row of `labels` is a distribution. `backprop` is the gradient of its row's loss. */
FH_OPERATOR(aclnnSoftmaxCrossEntropyWithLogits,
            ("aclnn_softmax_cross_entropy_with_logits.h", FH_FLT), FH_IN(features), FH_IN(labels),
            FH_OUT(loss), FH_OUT(backprop))
{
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

static const aclDataType dtype = ACL_FLOAT;
enum { NONE, MEAN, SUM };

/* The labels of a cross-entropy, as columns with an element for each row. */
struct labels {
    int reduction;
    fh_value classes, is_counted; /* an ignored row has the class 0 */
    fh_value weights;             /* of each row's class, or 0 */
    fh_value of_classes;          /* the weight of every class */
    double smoothing;             /* for each class */
};

static int find_labels(struct fh_call *call, fh_value scores, fh_value target, fh_value weight,
                       const char *reduction, int64_t ignored, double smoothing, struct labels *own)
{
    FH_TRY(fh_check_rank(scores, 2, 2));
    FH_TRY(fh_check_index_dtype(call, target));
    FH_TRY(fh_check_shape(target, 1, scores->view.dims));
    FH_TRY(fh_check_dtype(call, weight, FH_FLT));
    FH_TRY(fh_check_shape(weight, 1, scores->view.dims + 1));
    FH_TRY(fh_find_word("reduction", reduction, (const char *[]){"none", "mean", "sum", NULL},
                        &own->reduction));
    if (!(smoothing >= 0 && smoothing <= 1))
        return FH_REFUSE("labelSmoothing is %g; it must be in [0, 1]", smoothing);
    if (scores->view.dims[1] == 0)
        return FH_REFUSE("%s has shape %s; it needs a class", scores->name,
                         fh_shape_text(scores).chars);
    FH_TRY(fh_check_quantity(call, "the number of rows", scores->view.dims[0]));
    target = fh_with_axis_at(call, target, 1);
    own->is_counted =
        fh_materialise(call, fh_map(call, FH_NE, ACL_INT64, target, fh_integer(call, ignored)));
    struct fh_value_data *classes = fh_derive(
        call, fh_map(call, FH_SELECT, ACL_INT64, own->is_counted, target, fh_integer(call, 0)));
    classes->name = target->name;
    own->classes = classes;
    own->of_classes = weight ? weight : FH_NUMBER(1);
    own->weights = fh_materialise(
        call, FH_OF(SELECT, own->is_counted,
                    weight ? fh_take_rows(call, weight, classes) : FH_NUMBER(1), FH_NUMBER(0)));
    own->smoothing = smoothing / (double)scores->view.dims[1];
    return 0;
}

/* A reduced loss has the shape [1], or none. */
static int find_losses(struct fh_call *call, const struct labels *labels, fh_value *losses)
{
    if (labels->reduction != NONE)
        return fh_find_number(call, losses, FH_FLT);
    FH_TRY(fh_check_shape(*losses, 1, labels->classes->view.dims));
    *losses = fh_with_axis_at(call, *losses, 1);
    return 0;
}

static fh_value total_of(struct fh_call *call, fh_value value)
{
    return fh_as_one_element(call, fh_reduce(call, FH_SUM, dtype, value, ~0U));
}

static int check_no_z_loss(double scale)
{
    return scale == 0
               ? 0
               : FH_REFUSE("lseSquareScaleForZloss is %g; it must be 0, since there is no z-loss",
                           scale);
}

FH_OPERATOR(aclnnCrossEntropyLoss, ("aclnn_cross_entropy_loss.h", FH_FLT), FH_IN(x), FH_IN(target),
            FH_OPTIONAL_IN(weightOptional), FH_STRING(reduction), FH_PLAIN(int64_t, ignoreIndex),
            FH_PLAIN(double, labelSmoothing), FH_PLAIN(double, lseSquareScaleForZloss),
            FH_PLAIN(bool, returnZloss), FH_OUT(lossOut), FH_OUT(logProbOut),
            FH_OPTIONAL_OUT(zlossOut), FH_OPTIONAL_OUT(lseForZlossOut))
{
    struct labels own;
    FH_TRY(fh_check_kept_dtype(call, x, logProbOut));
    FH_TRY(fh_check_same_dtype(lossOut, x));
    FH_TRY(fh_check_same_shape(logProbOut, x));
    FH_TRY(check_no_z_loss(lseSquareScaleForZloss));
    FH_TRY(fh_check_choice("returnZloss", returnZloss, 0, 0, "false"));
    FH_TRY(fh_check_absent(FH_VALUES(zlossOut, lseForZlossOut), "a z-loss"));
    FH_TRY(
        find_labels(call, x, target, weightOptional, reduction, ignoreIndex, labelSmoothing, &own));
    FH_TRY(find_losses(call, &own, &lossOut));
    /* The gather checks the classes, so it comes before any store. */
    fh_materialise(call, fh_take_along(call, x, 1, own.classes));
    fh_value log_probs =
        fh_store(call, logProbOut,
                 fh_normalise(call, FH_LOG_SOFTMAX, x, CLASSES, 0, (struct fh_norm_operands){0}));
    fh_value losses =
        FH_OF(MUL, FH_OF(MUL, fh_take_along(call, log_probs, 1, own.classes), own.weights),
              FH_NUMBER(labelSmoothing - 1));
    if (labelSmoothing > 0)
        losses = FH_OF(SUB_SCALED, losses,
                       fh_reduce(call, FH_SUM, dtype,
                                 weightOptional ? FH_OF(MUL, log_probs, weightOptional) : log_probs,
                                 CLASSES),
                       FH_NUMBER(own.smoothing));
    losses = FH_OF(SELECT, own.is_counted, losses, FH_NUMBER(0));
    if (own.reduction != NONE)
        losses = total_of(call, losses);
    fh_store(call, lossOut,
             own.reduction == MEAN ? FH_OF(DIV, losses, total_of(call, own.weights)) : losses);
    return 0;
}

/* One pass writes every class as if it were not the target, and a scatter corrects the targets. */
FH_OPERATOR(aclnnCrossEntropyLossGrad, ("aclnn_cross_entropy_loss_grad.h", FH_FLT), FH_IN(gradLoss),
            FH_IN(logProb), FH_IN(target), FH_OPTIONAL_IN(weightOptional),
            FH_OPTIONAL_IN(gradZlossOptional), FH_OPTIONAL_IN(lseForZlossOptional),
            FH_STRING(reduction), FH_PLAIN(int64_t, ignoreIndex), FH_PLAIN(double, labelSmoothing),
            FH_PLAIN(double, lseSquareScaleForZloss), FH_OUT(xGradOut))
{
    struct labels own;
    FH_TRY(fh_check_kept_dtype(call, gradLoss, logProb));
    FH_TRY(fh_check_same_dtype(xGradOut, logProb));
    FH_TRY(fh_check_same_shape(xGradOut, logProb));
    FH_TRY(check_no_z_loss(lseSquareScaleForZloss));
    FH_TRY(fh_check_absent(FH_VALUES(gradZlossOptional, lseForZlossOptional), "a z-loss"));
    FH_TRY(find_labels(call, logProb, target, weightOptional, reduction, ignoreIndex,
                       labelSmoothing, &own));
    FH_TRY(find_losses(call, &own, &gradLoss));
    fh_value scale = FH_OF(SELECT, own.is_counted,
                           own.reduction == MEAN ? FH_OF(DIV, gradLoss, total_of(call, own.weights))
                                                 : gradLoss,
                           FH_NUMBER(0)),
             on_target = FH_OF(MUL, FH_OF(MUL, own.weights, FH_NUMBER(1 - labelSmoothing)), scale),
             on_each = FH_OF(MUL, scale, FH_NUMBER(own.smoothing)),
             all_weights = weightOptional ? total_of(call, weightOptional)
                                          : FH_NUMBER((double)logProb->view.dims[1]),
             on_all = fh_materialise(call, FH_OF(ADD_SCALED, on_target, on_each, all_weights));
    fh_value targets = FH_OF(SUB_PRODUCTS, FH_OF(EXP, fh_take_along(call, logProb, 1, own.classes)),
                             on_all, on_each, own.weights);
    targets = fh_converted(call, FH_OF(SUB, targets, on_target), xGradOut->view.dtype);
    fh_value probabilities = FH_OF(EXP, logProb);
    fh_store(call, xGradOut,
             labelSmoothing > 0
                 ? FH_OF(SUB_PRODUCTS, probabilities, on_all, on_each, own.of_classes)
                 : FH_OF(MUL, probabilities, on_all));
    fh_store_along(call, xGradOut, xGradOut, 1, own.classes, FH_REPLACES, targets);
    return 0;
}
