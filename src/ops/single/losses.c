#include "ops/single/table.h"

static int reduction_of(struct fh_call *call)
{
    enum { NONE, MEAN, SUM, BATCH_MEAN };
    static const int numbers[] = {MEAN, NONE, SUM, BATCH_MEAN};
    return numbers[CHOICE("reduction", "mean", "none", "sum", "batchmean")];
}

/* One for each row of the first input. */
static fh_value classes(struct fh_call *call, int position)
{
    return fh_reshaped(call, IN(position), IN(0)->view.rank > 1, IN(0)->view.dims);
}

#define REDUCTION reduction_of(call)
/* A loss that is reduced may have the shape [1]. */
#define REDUCED(value) (REDUCTION ? fh_as_one_element(call, value) : (value))
#define LOSS REDUCED(OUT(0))
#define IGNORED INTEGER("ignore_index", -100)

FH_ROW(MseLoss, aclnnMseLoss, IN(0), IN(1), REDUCTION, LOSS)
FH_ROW(MseLossGrad, aclnnMseLossBackward, IN(2), IN(0), IN(1), REDUCTION, OUT(0))
FH_ROW(L1LossGrad, aclnnL1LossBackward, IN(0), IN(1), IN(2), REDUCTION, OUT(0))
FH_ROW(SmoothL1LossV2, aclnnSmoothL1Loss, IN(0), IN(1), REDUCTION, (float)REAL("sigma", 1), LOSS)
FH_ROW(SmoothL1LossGradV2, aclnnSmoothL1LossBackward, IN(2), IN(0), IN(1), REDUCTION,
       (float)REAL("sigma", 1), OUT(0))
FH_ROW(SoftMarginLoss, aclnnSoftMarginLoss, IN(0), IN(1), REDUCTION, LOSS)
FH_ROW(SoftMarginLossGrad, aclnnSoftMarginLossBackward, IN(2), IN(0), IN(1), REDUCTION, OUT(0))
FH_ROW(KLDiv, aclnnKlDiv, IN(0), IN(1), REDUCTION, INTEGER("log_target", 0), LOSS)
FH_ROW(KlDivLossGrad, aclnnKlDivBackward, IN(0), IN(1), IN(2), REDUCTION, INTEGER("log_target", 0),
       OUT(0))
FH_ROW(BinaryCrossEntropy, aclnnBinaryCrossEntropy, IN(0), IN(1), OPTIONAL(2), REDUCTION, LOSS)
FH_ROW(BinaryCrossEntropyGrad, aclnnBinaryCrossEntropyBackward, IN(2), IN(0), IN(1), OPTIONAL(3),
       REDUCTION, OUT(0))
FH_ROW(SigmoidCrossEntropyWithLogitsV2, aclnnBinaryCrossEntropyWithLogits, IN(0), IN(1),
       OPTIONAL(2), OPTIONAL(3), REDUCTION, LOSS)
FH_ROW(SigmoidCrossEntropyWithLogitsGradV2, aclnnBinaryCrossEntropyWithLogitsBackward, IN(2), IN(0),
       IN(1), OPTIONAL(3), OPTIONAL(4), REDUCTION, OUT(0))
FH_ROW(SoftmaxCrossEntropyWithLogits, aclnnSoftmaxCrossEntropyWithLogits, IN(0), IN(1), OUT(0),
       OUT(1))
FH_ROW(MultilabelMarginLoss, aclnnMultilabelMarginLoss, IN(0), IN(1), REDUCTION, LOSS,
       OUT_AS(1, IN(0)->view.dtype))
FH_ROW(NLLLoss, aclnnNLLLoss, IN(0), classes(call, 1), IN(2), REDUCTION, IGNORED,
       REDUCTION ? LOSS : fh_shaped_like(call, OUT(0), classes(call, 1)),
       fh_as_one_element(call, OUT(1)))
FH_ROW(NLLLossGrad, aclnnNLLLossBackward,
       REDUCTION ? REDUCED(IN(1)) : fh_shaped_like(call, IN(1), classes(call, 2)), IN(0),
       classes(call, 2), IN(3), REDUCTION, IGNORED, IN(4), fh_shaped_like(call, OUT(0), IN(0)))

FH_SINGLE(LpLoss)
{
    FH_TRY(fh_check_supported("the attribute p", INTEGER("p", 1), 1, 1, "1"));
    return aclnnL1Loss_steps(call, IN(0), IN(1), REDUCTION, LOSS);
}

FH_ROW(CTCLossV2, aclnnCtcLoss, IN(0), IN(1), HOST_INTEGERS(2), HOST_INTEGERS(3),
       INTEGER("blank", 0), INTEGER("zero_infinity", 0), OUT(0), OUT(1))
FH_ROW(CTCLossV2Grad, aclnnCtcLossBackward, IN(0), IN(1), IN(2), HOST_INTEGERS(3), HOST_INTEGERS(4),
       IN(5), IN(6), INTEGER("blank", 0), INTEGER("zero_infinity", 0), OUT(0))
