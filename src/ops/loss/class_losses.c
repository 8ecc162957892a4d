/* Losses whose targets are indices of classes: negative log-likelihood and multilabel margin. */
#include "ops/core/reshape.h"
#include "ops/indexing/selections.h"
#include "ops/loss/losses.h"

struct targets {
    aclDataType dtype;
    fh_value is_ignored, weights;
    struct fh_selecting scores; /* an ignored target selects class 0 */
};

/* The scores are [C] or [N, C] or, with `is_image`, [N, C, H, W]. */
static int check_scores(struct fh_call *call, bool is_image, fh_value self, fh_value weight,
                        int64_t reduction)
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_listed(call, weight));
    FH_TRY(fh_check_loss_reduction(reduction));
    FH_TRY(fh_check_rank(self, is_image ? 4 : 1, is_image ? 4 : 2));
    return fh_check_shape(weight, 1, &self->view.dims[self->view.rank > 1]);
}

/* Checks a tensor with an element for each target, and gives it the rank of the scores. */
static int find_per_target(struct fh_call *call, fh_value self, fh_value *value)
{
    return fh_find_reduced_output(call, self, 1U << (self->view.rank > 1), false, value);
}

static int find_targets(struct fh_call *call, fh_value self, fh_value target, fh_value weight,
                        int64_t ignored, struct targets *targets)
{
    struct fh_selecting weights;
    aclDataType dtype = targets->dtype = fh_computing_dtype(self->view.dtype);
    FH_TRY(fh_check_dtype(call, target, FH_I64 | FH_I32 | FH_U8));
    FH_TRY(find_per_target(call, self, &target));
    targets->is_ignored = fh_map(call, FH_EQ, ACL_INT64, target, fh_integer(call, ignored));
    struct fh_value_data *classes = fh_derive(
        call, fh_map(call, FH_SELECT, ACL_INT64, targets->is_ignored, fh_integer(call, 0), target));
    classes->name = target->name;
    FH_TRY(call->status);
    FH_TRY(fh_select_elements(call, self, self->view.rank > 1, classes, &targets->scores));
    FH_TRY(fh_select_slices(call, weight, 0, classes, &weights));
    targets->weights =
        FH_OF(SELECT, targets->is_ignored, FH_NUMBER(0),
              fh_gather(call, &weights.selection, &weights.dense, weight, &weights.index));
    return 0;
}

static int store_nll(struct fh_call *call, bool is_image, fh_value self, fh_value target,
                     fh_value weight, int64_t reduction, int64_t ignored, fh_value out,
                     fh_value total)
{
    struct targets targets;
    FH_TRY(check_scores(call, is_image, self, weight, reduction));
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_listed(call, total));
    FH_TRY(fh_check_single(total));
    FH_TRY(fh_check_outputs_apart(total, out));
    FH_TRY(reduction == FH_UNREDUCED_LOSS ? find_per_target(call, self, &out)
                                          : fh_check_single(out));
    FH_TRY(find_targets(call, self, target, weight, ignored, &targets));
    aclDataType dtype = targets.dtype;
    const struct fh_selecting *scores = &targets.scores;
    fh_value chosen = fh_gather(call, &scores->selection, &scores->dense, self, &scores->index);
    fh_value losses = FH_OF(SELECT, targets.is_ignored, FH_NUMBER(0),
                            FH_OF(MUL, targets.weights, FH_OF(SUB, FH_NUMBER(0), chosen)));
    /* As in PyTorch, a batch of separate losses has no total. */
    fh_value sum =
        reduction == FH_UNREDUCED_LOSS && self->view.rank > 1
            ? FH_NUMBER(0)
            : fh_as_one_element(call, fh_reduce(call, FH_SUM, dtype, targets.weights, ~0U));
    if (reduction == FH_MEAN_LOSS)
        fh_store(
            call, out,
            FH_OF(DIV, fh_as_one_element(call, fh_reduce(call, FH_SUM, dtype, losses, ~0U)), sum));
    else
        fh_store_loss(call, out, losses, reduction);
    fh_store(call, total, sum);
    return 0;
}

static int store_nll_gradient(struct fh_call *call, bool is_image, fh_value gradOutput,
                              fh_value self, fh_value target, fh_value weight, int64_t reduction,
                              int64_t ignored, fh_value total, fh_value out)
{
    struct targets targets;
    FH_TRY(fh_check_listed(call, gradOutput));
    FH_TRY(check_scores(call, is_image, self, weight, reduction));
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_same_shape(out, self));
    FH_TRY(fh_check_listed(call, total));
    FH_TRY(fh_check_single(total));
    FH_TRY(reduction == FH_UNREDUCED_LOSS ? find_per_target(call, self, &gradOutput)
                                          : fh_check_single(gradOutput));
    FH_TRY(find_targets(call, self, target, weight, ignored, &targets));
    aclDataType dtype = targets.dtype;
    if (reduction == FH_MEAN_LOSS)
        gradOutput = FH_OF(DIV, gradOutput, total);
    fh_value losses = FH_OF(MUL, targets.weights, FH_OF(SUB, FH_NUMBER(0), gradOutput));
    fh_store_scattered(
        call, out, fh_zeros_like(call, out), &targets.scores.selection, FH_REPLACES,
        fh_map(call, FH_SELECT, out->view.dtype, targets.is_ignored, FH_NUMBER(0), losses),
        &targets.scores.index);
    return 0;
}

#define NLL_LOSS(name, header, is_image)                                                           \
    FH_OPERATOR(name, (header ".h", FH_ON_FLOATS), FH_IN(self), FH_IN(target), FH_IN(weight),      \
                FH_PLAIN(int64_t, reduction), FH_PLAIN(int64_t, ignoreIndex), FH_OUT(out),         \
                FH_OUT(totalWeightOut))                                                            \
    {                                                                                              \
        return store_nll(call, is_image, self, target, weight, reduction, ignoreIndex, out,        \
                         totalWeightOut);                                                          \
    }                                                                                              \
    FH_OPERATOR(name##Backward, (header "_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),           \
                FH_IN(self), FH_IN(target), FH_IN(weight), FH_PLAIN(int64_t, reduction),           \
                FH_PLAIN(int64_t, ignoreIndex), FH_IN(totalWeight), FH_OUT(out))                   \
    {                                                                                              \
        return store_nll_gradient(call, is_image, gradOutput, self, target, weight, reduction,     \
                                  ignoreIndex, totalWeight, out);                                  \
    }

NLL_LOSS(aclnnNLLLoss, "aclnn_nll_loss", false)
NLL_LOSS(aclnnNLLLoss2d, "aclnn_nll_loss2d", true)

static void decompose_margin(struct fh_call *call, const struct fh_step *step,
                             const fh_value *operands)
{
    (void)step;
    fh_value self = operands[FH_MARGIN_SCORES], target = operands[FH_MARGIN_TARGETS];
    aclDataType dtype = self->view.dtype;
    struct fh_selecting scores, marks;
    fh_value zero = fh_integer(call, 0),
             is_end = fh_map(call, FH_EQ, ACL_INT64, target, fh_integer(call, -1)),
             is_listed = fh_map(call, FH_EQ, ACL_INT64,
                                fh_cumulative_sum(call, ACL_INT64, is_end, 1), zero),
             is_marked = operands[FH_MARGIN_IS_LISTED];
    struct fh_value_data *classes =
        fh_derive(call, fh_map(call, FH_SELECT, ACL_INT64, is_listed, target, zero));
    classes->name = target->name;
    if (call->status != 0 ||
        !fh_succeeds(call, fh_select_elements(call, self, 1, classes, &scores)) ||
        !fh_succeeds(call, fh_select_elements(call, is_marked, 1, classes, &marks)))
        return;
    fh_store_scattered(call, is_marked, fh_zeros_like(call, is_marked), &marks.selection, FH_ADDS,
                       is_listed, &marks.index);
    fh_value margins =
                 FH_OF(SUB, FH_NUMBER(1),
                       fh_gather(call, &scores.selection, &scores.dense, self, &scores.index)),
             hinges = FH_OF(RELU, FH_OF(ADD, fh_with_axis_at(call, margins, 2),
                                        fh_with_axis_at(call, self, 1)));
    hinges = fh_reduce(call, FH_SUM, dtype,
                       FH_OF(SELECT, fh_with_axis_at(call, is_marked, 1), zero, hinges), 1U << 2);
    hinges = fh_reduce(call, FH_SUM, dtype,
                       FH_OF(SELECT, is_listed, fh_without_axis(call, hinges, 2), zero), 1U << 1);
    fh_store(call, operands[0],
             FH_OF(DIV, fh_without_axis(call, hinges, 1), fh_integer(call, self->view.dims[1])));
}

FH_OPERATOR(aclnnMultilabelMarginLoss, ("aclnn_multilabel_margin_loss.h", FH_ON_FLOATS),
            FH_IN(self), FH_IN(target), FH_PLAIN(int64_t, reduction), FH_OUT(out), FH_OUT(isTarget))
{
    aclDataType dtype = fh_computing_dtype(self->view.dtype);
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_same_dtype(isTarget, self));
    FH_TRY(fh_check_index_dtype(call, target));
    FH_TRY(fh_check_loss_reduction(reduction));
    FH_TRY(fh_check_rank(self, 0, 2));
    if (self->view.rank == 2 || self->view.count != 1 || target->view.count != 1)
        FH_TRY(fh_check_same_shape(target, self));
    FH_TRY(fh_check_rank(target, 0, self->view.rank == 2 ? 2 : 1));
    if (target->view.count > 0 || isTarget->view.count > 0)
        FH_TRY(fh_check_same_shape(isTarget, target));
    bool has_batch = self->view.rank == 2 && reduction == FH_UNREDUCED_LOSS;
    FH_TRY(has_batch ? fh_check_shape(out, 1, self->view.dims) : fh_check_single(out));
    self = fh_dense_input(call, fh_with_rank(call, self, 2), dtype);
    target = fh_dense_input(call, fh_with_rank(call, target, 2), ACL_INT64);
    fh_value losses = fh_temporary(call, dtype, 1, self->view.dims),
             is_listed = fh_temporary(call, ACL_BOOL, 2, self->view.dims);
    struct fh_step *step = fh_begin_step(call, FH_STEP_MULTILABEL_MARGIN);
    fh_add_operands(step, FH_VALUES(losses, is_listed), FH_WRITE);
    fh_add_operands(step, FH_VALUES(self, target), FH_READ);
    fh_end_coarse_step(call, step, decompose_margin);
    fh_store_loss(call, fh_with_an_axis(call, out), losses, reduction);
    if (isTarget->view.count > 0)
        fh_store(call, fh_with_rank(call, isTarget, 2), is_listed);
    return 0;
}
