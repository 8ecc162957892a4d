#include "base/integers.h"
#include "ops/loss/ctc_step.h"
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

/* The attribute also carries the longest target, as a multiple of the number of classes. */
FH_ROW(CTCLossV2, aclnnCtcLoss, IN(0), IN(1), HOST_INTEGERS(2), HOST_INTEGERS(3),
       INTEGER("blank", 0) % fh_max(IN(0)->view.dims[2], 1), INTEGER("zero_infinity", 0), OUT(0),
       OUT(1))

static int check_floats(struct fh_call *call, fh_value value, int rank, const int64_t *dims)
{
    FH_TRY(fh_check_dtype(call, value, FH_F32));
    return fh_check_shape(value, rank, dims);
}

static int find_lengths(struct fh_call *call, int position, int64_t most, fh_value *lengths)
{
    FH_TRY(fh_check_index_dtype(call, IN(position)));
    FH_TRY(fh_check_shape(IN(position), 1, &IN(1)->view.dims[1]));
    *lengths = fh_materialise(call, fh_map(call, FH_CLAMP, ACL_INT64, IN(position),
                                           fh_integer(call, 0), fh_integer(call, most)));
    return call->status;
}

/* Unlike aclnnCtcLossBackward, it has its lengths on the device. */
FH_SINGLE(CTCLossV2Grad)
{
    fh_value log_probs = IN(1), targets = IN(2), log_alpha = IN(6), frames, lengths;
    FH_TRY(call->status);
    const int64_t *dims = log_probs->view.dims, states = log_alpha->view.dims[2];
    FH_TRY(check_floats(call, log_probs, 3, dims));
    FH_TRY(check_floats(call, OUT(0), 3, dims));
    FH_TRY(check_floats(call, IN(0), 1, &dims[1]));
    FH_TRY(check_floats(call, IN(5), 1, &dims[1]));
    FH_TRY(check_floats(call, log_alpha, 3, (int64_t[]){dims[1], dims[0], fh_max(states, 1)}));
    FH_TRY(fh_check_index_dtype(call, targets));
    FH_TRY(fh_check_rank(targets, 1, 2));
    int64_t longest = targets->view.dims[targets->view.rank - 1];
    struct fh_ctc ctc = {true, INTEGER("zero_infinity", 0), INTEGER("blank", 0),
                         fh_min((states - 1) / 2, longest)};
    FH_TRY(fh_check_choice("blank", ctc.blank, 0, dims[2] - 1, "one of the classes"));
    FH_TRY(find_lengths(call, 3, dims[0], &frames));
    FH_TRY(find_lengths(call, 4, ctc.max_target_length, &lengths));
    fh_value offsets =
        targets->view.rank == 2
            ? fh_map(call, FH_MUL, ACL_INT64, fh_positions_along(call, &lengths->view, 0),
                     fh_integer(call, longest))
            : fh_map(call, FH_SUB, ACL_INT64, fh_cumulative_sum(call, ACL_INT64, lengths, 0),
                     lengths);
    fh_store_ctc(call, ctc, OUT(0), log_alpha,
                 FH_VALUES(log_probs, targets, fh_materialise(call, offsets), lengths, frames,
                           IN(5), IN(0)));
    return call->status;
}
