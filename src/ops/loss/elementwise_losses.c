/* Losses that compare two tensors element by element, and their gradients. */
#include "ops/loss/losses.h"

struct loss {
    struct fh_list inputs;
    int64_t reduction;
};

static int check_loss(struct fh_call *call, struct loss loss, fh_value out, aclDataType *dtype)
{
    FH_TRY(fh_check_loss_reduction(loss.reduction));
    if (loss.reduction == FH_UNREDUCED_LOSS)
        return fh_check_expression(call, loss.inputs, out, dtype);
    FH_TRY(fh_check_expression(call, loss.inputs, NULL, dtype));
    FH_TRY(fh_check_listed(call, out));
    return fh_check_single(out);
}

/* Checks the arguments, and turns `gradOutput` into the gradient of each element's loss. */
static int check_gradient(struct fh_call *call, struct loss loss, fh_value gradInput,
                          fh_value *gradOutput, aclDataType *dtype)
{
    FH_TRY(fh_check_loss_reduction(loss.reduction));
    FH_TRY(fh_check_listed(call, *gradOutput));
    FH_TRY(fh_check_expression(call, loss.inputs, gradInput, dtype));
    *gradOutput = fh_as_one_element(call, *gradOutput);
    FH_TRY(fh_check_broadcasts_to(*gradOutput, gradInput->name, gradInput->view.rank,
                                  gradInput->view.dims));
    if (loss.reduction == FH_MEAN_LOSS)
        *gradOutput =
            fh_map(call, FH_DIV, *dtype, *gradOutput, fh_integer(call, gradInput->view.count));
    return 0;
}

static fh_value weighted(struct fh_call *call, aclDataType dtype, fh_value value, fh_value weight)
{
    return weight ? FH_OF(MUL, value, weight) : value;
}

FH_OPERATOR(aclnnMseLoss, ("aclnn_mse_loss.h", FH_ON_FLOATS), FH_IN(self), FH_IN(target),
            FH_PLAIN(int64_t, reduction), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(check_loss(call, (struct loss){FH_VALUES(self, target), reduction}, out, &dtype));
    fh_store_loss(call, out, FH_OF(SQUARE, FH_OF(SUB, self, target)), reduction);
    return 0;
}

FH_OPERATOR(aclnnMseLossBackward, ("aclnn_mse_loss_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_IN(target), FH_PLAIN(int64_t, reduction), FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(check_gradient(call, (struct loss){FH_VALUES(self, target), reduction}, gradInput,
                          &gradOutput, &dtype));
    fh_store(call, gradInput,
             FH_OF(MUL, FH_OF(ADD, gradOutput, gradOutput), FH_OF(SUB, self, target)));
    return 0;
}

FH_OPERATOR(aclnnL1Loss, ("aclnn_l1_loss.h", FH_ON_FLOATS | FH_I64), FH_IN(self), FH_IN(target),
            FH_PLAIN(int64_t, reduction), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(check_loss(call, (struct loss){FH_VALUES(self, target), reduction}, out, &dtype));
    if (self->view.dtype == ACL_INT64 && target->view.dtype == ACL_INT64)
        dtype = ACL_INT64;
    fh_store_loss(call, out, FH_OF(ABS, FH_OF(SUB, self, target)), reduction);
    return 0;
}

FH_OPERATOR(aclnnL1LossBackward, ("aclnn_l1_loss_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_IN(target), FH_PLAIN(int64_t, reduction), FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(check_gradient(call, (struct loss){FH_VALUES(self, target), reduction}, gradInput,
                          &gradOutput, &dtype));
    fh_store(call, gradInput, FH_OF(MUL, gradOutput, FH_OF(SIGN, FH_OF(SUB, self, target))));
    return 0;
}

static int check_beta(float beta)
{
    return beta >= 0 ? 0 : FH_REFUSE("beta is %g; it must not be negative", (double)beta);
}

FH_OPERATOR(aclnnSmoothL1Loss, ("aclnn_smooth_l1_loss.h", FH_ON_FLOATS), FH_IN(self), FH_IN(target),
            FH_PLAIN(int64_t, reduction), FH_PLAIN(float, beta), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(check_loss(call, (struct loss){FH_VALUES(self, target), reduction}, out, &dtype));
    FH_TRY(check_beta(beta));
    fh_value distance = FH_OF(ABS, FH_OF(SUB, self, target)),
             quadratic = FH_OF(DIV, FH_OF(SQUARE, distance), FH_NUMBER(2.0 * beta)),
             linear = FH_OF(SUB, distance, FH_NUMBER(0.5 * beta));
    fh_store_loss(call, out, FH_OF(SELECT, FH_OF(LT, distance, FH_NUMBER(beta)), quadratic, linear),
                  reduction);
    return 0;
}

FH_OPERATOR(aclnnSmoothL1LossBackward, ("aclnn_smooth_l1_loss_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_IN(target), FH_PLAIN(int64_t, reduction),
            FH_PLAIN(float, beta), FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(check_gradient(call, (struct loss){FH_VALUES(self, target), reduction}, gradInput,
                          &gradOutput, &dtype));
    FH_TRY(check_beta(beta));
    fh_value error = FH_OF(SUB, self, target),
             derivative = beta == 0 ? FH_OF(SIGN, error)
                                    : FH_OF(CLAMP, FH_OF(DIV, error, FH_NUMBER(beta)),
                                            FH_NUMBER(-1), FH_NUMBER(1));
    fh_store(call, gradInput, FH_OF(MUL, gradOutput, derivative));
    return 0;
}

FH_OPERATOR(aclnnSoftMarginLoss, ("aclnn_soft_margin_loss.h", FH_ON_FLOATS), FH_IN(self),
            FH_IN(target), FH_PLAIN(int64_t, reduction), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(check_loss(call, (struct loss){FH_VALUES(self, target), reduction}, out, &dtype));
    fh_store_loss(call, out, FH_OF(NEG, fh_log_sigmoid(call, dtype, FH_OF(MUL, self, target))),
                  reduction);
    return 0;
}

FH_OPERATOR(aclnnSoftMarginLossBackward, ("aclnn_soft_margin_loss_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_IN(target), FH_PLAIN(int64_t, reduction),
            FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(check_gradient(call, (struct loss){FH_VALUES(self, target), reduction}, gradInput,
                          &gradOutput, &dtype));
    fh_value opposite = FH_OF(NEG, target),
             probability = FH_OF(SIGMOID, FH_OF(MUL, self, opposite));
    fh_store(call, gradInput, FH_OF(MUL, gradOutput, FH_OF(MUL, probability, opposite)));
    return 0;
}

/* As in PyTorch, a logarithm stops at -100, and the gradient's divisor at 1e-12. */
FH_OPERATOR(aclnnBinaryCrossEntropy, ("aclnn_binary_cross_entropy.h", FH_ON_FLOATS), FH_IN(self),
            FH_IN(target), FH_OPTIONAL_IN(weightOptional), FH_PLAIN(int64_t, reduction),
            FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(check_loss(call, (struct loss){FH_VALUES(self, target, weightOptional), reduction}, out,
                      &dtype));
    fh_value log_p = FH_OF(MAXIMUM, FH_OF(LOG, self), FH_NUMBER(-100)),
             log_not_p = FH_OF(MAXIMUM, FH_OF(LOG1P, FH_OF(NEG, self)), FH_NUMBER(-100));
    fh_value losses =
        FH_OF(SUB_SCALED, FH_OF(MUL, log_not_p, FH_OF(SUB, target, FH_NUMBER(1))), target, log_p);
    fh_store_loss(call, out, weighted(call, dtype, losses, weightOptional), reduction);
    return 0;
}

FH_OPERATOR(aclnnBinaryCrossEntropyBackward,
            ("aclnn_binary_cross_entropy_backward.h", FH_ON_FLOATS), FH_IN(gradOutput), FH_IN(self),
            FH_IN(target), FH_OPTIONAL_IN(weightOptional), FH_PLAIN(int64_t, reduction),
            FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(check_gradient(call, (struct loss){FH_VALUES(self, target, weightOptional), reduction},
                          gradInput, &gradOutput, &dtype));
    fh_value variance =
        FH_OF(MAXIMUM, FH_OF(SIGMOID_GRADIENT, FH_NUMBER(1), self), FH_NUMBER(1e-12F));
    fh_value losses = FH_OF(DIV, FH_OF(MUL, gradOutput, FH_OF(SUB, self, target)), variance);
    fh_store(call, gradInput, weighted(call, dtype, losses, weightOptional));
    return 0;
}

/* The factor of the log sigmoid: 1 + target * (positive_weight - 1). */
static fh_value log_weight(struct fh_call *call, aclDataType dtype, fh_value target,
                           fh_value positive_weight)
{
    return positive_weight
               ? FH_OF(ADD_SCALED, FH_NUMBER(1), target, FH_OF(SUB, positive_weight, FH_NUMBER(1)))
               : FH_NUMBER(1);
}

FH_OPERATOR(aclnnBinaryCrossEntropyWithLogits,
            ("aclnn_binary_cross_entropy_with_logits.h", FH_ON_FLOATS), FH_IN(self), FH_IN(target),
            FH_OPTIONAL_IN(weightOptional), FH_OPTIONAL_IN(posWeightOptional),
            FH_PLAIN(int64_t, reduction), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(check_loss(
        call, (struct loss){FH_VALUES(self, target, weightOptional, posWeightOptional), reduction},
        out, &dtype));
    fh_value losses = FH_OF(SUB_SCALED, FH_OF(MUL, self, FH_OF(SUB, FH_NUMBER(1), target)),
                            fh_log_sigmoid(call, dtype, self),
                            log_weight(call, dtype, target, posWeightOptional));
    fh_store_loss(call, out, weighted(call, dtype, losses, weightOptional), reduction);
    return 0;
}

FH_OPERATOR(aclnnBinaryCrossEntropyWithLogitsBackward,
            ("aclnn_binary_cross_entropy_with_logits_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_IN(target), FH_OPTIONAL_IN(weightOptional),
            FH_OPTIONAL_IN(posWeightOptional), FH_PLAIN(int64_t, reduction), FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(check_gradient(
        call, (struct loss){FH_VALUES(self, target, weightOptional, posWeightOptional), reduction},
        gradInput, &gradOutput, &dtype));
    fh_value expected =
        FH_OF(MUL, FH_OF(SIGMOID, self), log_weight(call, dtype, target, posWeightOptional));
    fh_value losses = FH_OF(MUL, gradOutput,
                            FH_OF(SUB, expected, weighted(call, dtype, target, posWeightOptional)));
    fh_store(call, gradInput, weighted(call, dtype, losses, weightOptional));
    return 0;
}

/* log(target), but 0 for a target of 0, which adds no loss. */
static fh_value log_of_target(struct fh_call *call, aclDataType dtype, fh_value target)
{
    return FH_OF(SELECT, FH_OF(EQ, target, FH_NUMBER(0)), target, FH_OF(LOG, target));
}

FH_OPERATOR(aclnnKlDiv, ("aclnn_kl_div.h", FH_ON_FLOATS), FH_IN(self), FH_IN(target),
            FH_PLAIN(int64_t, reduction), FH_PLAIN(bool, logTarget), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(check_loss(call, (struct loss){FH_VALUES(self, target), reduction}, out, &dtype));
    fh_value probability = logTarget ? FH_OF(EXP, target) : target,
             log_target = logTarget ? target : log_of_target(call, dtype, target);
    fh_store_loss(call, out, FH_OF(MUL, probability, FH_OF(SUB, log_target, self)), reduction);
    return 0;
}

FH_OPERATOR(aclnnKlDivBackward, ("aclnn_kl_div_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_IN(target), FH_PLAIN(int64_t, reduction), FH_PLAIN(bool, logTarget),
            FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(check_gradient(call, (struct loss){FH_VALUES(self, target), reduction}, gradInput,
                          &gradOutput, &dtype));
    fh_store(call, gradInput,
             FH_OF(MUL, FH_OF(NEG, gradOutput), logTarget ? FH_OF(EXP, target) : target));
    return 0;
}

FH_OPERATOR(aclnnKlDivTargetBackward, ("aclnn_kl_div_target_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_IN(target), FH_PLAIN(int64_t, reduction),
            FH_PLAIN(bool, logTarget), FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(check_gradient(call, (struct loss){FH_VALUES(self, target), reduction}, gradInput,
                          &gradOutput, &dtype));
    fh_value log_target = logTarget ? target : log_of_target(call, dtype, target),
             losses =
                 FH_OF(MUL, gradOutput, FH_OF(SUB, FH_OF(ADD, log_target, FH_NUMBER(1)), self));
    fh_store(call, gradInput,
             logTarget ? FH_OF(MUL, losses, FH_OF(EXP, target))
                       : FH_OF(SELECT, FH_OF(EQ, target, FH_NUMBER(0)), target, losses));
    return 0;
}
