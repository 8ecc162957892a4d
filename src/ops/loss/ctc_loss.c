/* The operators of connectionist temporal classification (CTC), and their checks. */
#include "ops/core/declare.h"
#include "ops/loss/ctc_step.h"

enum { FRAMES, BATCH, CLASSES };

/* A vector of INT64 for each, with an element for each sequence. */
struct sequences {
    fh_value target_offsets, target_lengths, input_lengths;
};

static int check_lengths(struct fh_items lengths, int64_t count, int64_t most)
{
    if (lengths.size != count)
        return FH_REFUSE("%s has %" PRId64 " items; it must have one for each of the %" PRId64
                         " sequences",
                         lengths.name, lengths.size, count);
    for (int64_t i = 0; i < count; i++)
        if (lengths.integers[i] < 0 || lengths.integers[i] > most)
            return FH_REFUSE("%s[%" PRId64 "] is %" PRId64 "; it must be in [0, %" PRId64 "]",
                             lengths.name, i, lengths.integers[i], most);
    return 0;
}

/* Targets are the rows of a matrix, or follow each other in a vector. */
static int find_sequences(struct fh_call *call, fh_value log_probs, fh_value targets,
                          struct fh_items input_lengths, struct fh_items lengths,
                          struct fh_ctc *ctc, struct sequences *sequences)
{
    const struct fh_view *view = &targets->view;
    const int64_t *dims = log_probs->view.dims;
    FH_TRY(fh_check_listed(call, log_probs));
    FH_TRY(fh_check_rank(log_probs, 3, 3));
    if (log_probs->view.count == 0)
        return FH_REFUSE("logProbs has shape %s; it must not be empty",
                         fh_shape_text(log_probs).chars);
    int64_t count = dims[BATCH], end = 0;
    FH_TRY(fh_check_choice("blank", ctc->blank, 0, dims[CLASSES] - 1,
                           "one of the classes of logProbs"));
    FH_TRY(check_lengths(input_lengths, count, dims[FRAMES]));
    FH_TRY(fh_check_index_dtype(call, targets));
    FH_TRY(fh_check_rank(targets, 1, 2));
    if (view->rank == 2)
        FH_TRY(fh_check_shape(targets, 2, (int64_t[]){count, view->dims[1]}));
    FH_TRY(check_lengths(lengths, count, fh_min(view->dims[view->rank - 1], INT32_MAX)));
    int64_t *offsets = fh_call_memory(call, (size_t)count * sizeof *offsets);
    for (int64_t i = 0; offsets && i < count; i++) {
        offsets[i] = end;
        end += view->rank == 2 ? view->dims[1] : lengths.integers[i];
        ctc->max_target_length = fh_max(ctc->max_target_length, lengths.integers[i]);
    }
    FH_TRY(call->status);
    if (end > view->count)
        return FH_REFUSE("%s add up to %" PRId64 ", but targets has %" PRId64 " elements",
                         lengths.name, end, view->count);
    sequences->target_offsets = fh_host_vector(call, lengths.name, ACL_INT64, count, offsets);
    sequences->target_lengths =
        fh_host_vector(call, lengths.name, ACL_INT64, count, lengths.integers);
    sequences->input_lengths =
        fh_host_vector(call, input_lengths.name, ACL_INT64, count, input_lengths.integers);
    return call->status;
}

/* Clients round its number of states up to a multiple of 8. */
static int check_log_alpha(fh_value log_alpha, const int64_t *dims, const struct fh_ctc *ctc)
{
    int64_t states = 2 * ctc->max_target_length + 1;
    if (log_alpha->view.rank != 3 || log_alpha->view.dims[2] != states)
        states = fh_round_up(states, 8);
    return fh_check_shape(log_alpha, 3, (int64_t[]){dims[BATCH], dims[FRAMES], states});
}

/* The recursion needs FLOAT, so an output of 16 bits is made in a temporary. */
static fh_value widened(struct fh_call *call, fh_value out)
{
    aclDataType dtype = fh_computing_dtype(out->view.dtype);
    return dtype == out->view.dtype ? out
                                    : fh_temporary(call, dtype, out->view.rank, out->view.dims);
}

static fh_value as_wide(struct fh_call *call, fh_value input)
{
    return fh_materialise(call, fh_cast(call, input, fh_computing_dtype(input->view.dtype)));
}

/* `zeroInfinity` only concerns the gradient. */
FH_OPERATOR(aclnnCtcLoss, ("aclnn_ctc_loss.h", FH_FLT | FH_F64), FH_IN(logProbs), FH_IN(targets),
            FH_INTEGERS(inputLengths), FH_INTEGERS(targetLengths), FH_PLAIN(int64_t, blank),
            FH_PLAIN(bool, zeroInfinity), FH_OUT(negLogLikelihoodOut), FH_OUT(logAlphaOut))
{
    struct fh_ctc ctc = {.zeroes_infinity = zeroInfinity, .blank = blank};
    struct sequences own;
    FH_TRY(find_sequences(call, logProbs, targets, inputLengths, targetLengths, &ctc, &own));
    FH_TRY(fh_check_same_dtype(negLogLikelihoodOut, logProbs));
    FH_TRY(fh_check_same_dtype(logAlphaOut, logProbs));
    FH_TRY(fh_check_shape(negLogLikelihoodOut, 1, &logProbs->view.dims[BATCH]));
    FH_TRY(check_log_alpha(logAlphaOut, logProbs->view.dims, &ctc));
    fh_value loss = widened(call, negLogLikelihoodOut), log_alpha = widened(call, logAlphaOut);
    fh_store_ctc(call, ctc, loss, log_alpha,
                 FH_VALUES(as_wide(call, logProbs), targets, own.target_offsets, own.target_lengths,
                           own.input_lengths));
    if (loss != negLogLikelihoodOut) {
        fh_store(call, negLogLikelihoodOut, loss);
        fh_store(call, logAlphaOut, log_alpha);
    }
    return 0;
}

FH_OPERATOR(aclnnCtcLossBackward, ("aclnn_ctc_loss_backward.h", FH_FLT | FH_F64), FH_IN(gradOut),
            FH_IN(logProbs), FH_IN(targets), FH_INTEGERS(inputLengths), FH_INTEGERS(targetLengths),
            FH_IN(negLogLikelihood), FH_IN(logAlpha), FH_PLAIN(int64_t, blank),
            FH_PLAIN(bool, zeroInfinity), FH_OUT(out))
{
    struct fh_ctc ctc = {.is_gradient = true, .zeroes_infinity = zeroInfinity, .blank = blank};
    struct sequences own;
    const int64_t *dims = logProbs->view.dims;
    FH_TRY(find_sequences(call, logProbs, targets, inputLengths, targetLengths, &ctc, &own));
    struct fh_list others = FH_VALUES(gradOut, negLogLikelihood, logAlpha, out);
    for (int i = 0; i < others.size; i++)
        FH_TRY(fh_check_same_dtype(others.items[i], logProbs));
    FH_TRY(fh_check_shape(gradOut, 1, &dims[BATCH]));
    FH_TRY(fh_check_shape(negLogLikelihood, 1, &dims[BATCH]));
    FH_TRY(fh_check_same_shape(out, logProbs));
    FH_TRY(check_log_alpha(logAlpha, dims, &ctc));
    fh_value gradient = widened(call, out);
    fh_store_ctc(call, ctc, gradient, as_wide(call, logAlpha),
                 FH_VALUES(as_wide(call, logProbs), targets, own.target_offsets, own.target_lengths,
                           own.input_lengths, as_wide(call, negLogLikelihood),
                           as_wide(call, gradOut)));
    if (gradient != out)
        fh_store(call, out, gradient);
    return 0;
}
