/* Connectionist temporal classification (CTC): the probability of a target, summed over every
 * alignment with the frames, by the forward-backward algorithm in log space. A target of n labels
 * has 2 n + 1 states, with a blank around each label. */
#include "base/integers.h"
#include "ops/core/expressions.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"

enum { FRAMES, BATCH, STATES };
/* A state is reached from itself and from the two before it. */
enum { REACH = 2 };

struct lattice {
    aclDataType dtype;
    int64_t dims[3];
    fh_value input_lengths, last_states; /* [1, batch, 1] */
    fh_value states, labels;             /* [1, batch, states] */
    fh_value emissions;                  /* -infinity past the end of the frames or the states */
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

static fh_value for_each_sequence(struct fh_call *call, const char *name, int64_t count,
                                  const int64_t *numbers)
{
    fh_value vector = fh_host_vector(call, name, ACL_INT64, count, numbers);
    return fh_with_rank(call, fh_with_axis_at(call, vector, 1), 3);
}

/* Targets are the rows of a matrix, or follow each other in a vector. */
static int find_labels(struct fh_call *call, struct lattice *lattice, fh_value targets,
                       struct fh_items lengths, int64_t blank)
{
    const aclDataType dtype = ACL_INT64;
    const struct fh_view *view = &targets->view;
    int64_t count = lattice->dims[BATCH], longest = 0, end = 0;
    FH_TRY(fh_check_index_dtype(call, targets));
    FH_TRY(fh_check_rank(targets, 1, 2));
    if (view->rank == 2)
        FH_TRY(fh_check_shape(targets, 2, (int64_t[]){count, view->dims[1]}));
    FH_TRY(check_lengths(lengths, count, fh_min(view->dims[view->rank - 1], INT32_MAX)));
    int64_t *starts = fh_call_memory(call, (size_t)count * sizeof *starts);
    for (int64_t i = 0; starts && i < count; i++) {
        starts[i] = end;
        end += view->rank == 2 ? view->dims[1] : lengths.integers[i];
        longest = fh_max(longest, lengths.integers[i]);
    }
    FH_TRY(call->status);
    if (end > view->count)
        return FH_REFUSE("%s add up to %" PRId64 ", but targets has %" PRId64 " elements",
                         lengths.name, end, view->count);

    lattice->dims[STATES] = 2 * longest + 1;
    struct fh_view row = {.rank = 3, .dims = {1, count, lattice->dims[STATES]}};
    fh_value one = fh_integer(call, 1), two = fh_integer(call, 2);
    fh_value states = lattice->states = fh_in_memory(call, fh_positions_along(call, &row, STATES));
    lattice->last_states =
        FH_OF(MUL, for_each_sequence(call, lengths.name, count, lengths.integers), two);
    fh_value is_label = FH_OF(LOGICAL_AND, FH_OF(BITWISE_AND, states, one),
                              FH_OF(LT, states, lattice->last_states));
    fh_value label_indices = FH_OF(ADD, for_each_sequence(call, lengths.name, count, starts),
                                   FH_OF(DIV_FLOOR, states, two));
    label_indices = fh_as_vector(call, FH_OF(SELECT, is_label, label_indices, fh_integer(call, 0)));
    fh_value labels = longest == 0
                          ? label_indices
                          : fh_take_along(call, fh_as_vector(call, targets), 0, label_indices);
    struct fh_value_data *named =
        fh_derive(call, FH_OF(SELECT, is_label, fh_in_shape(call, labels, 3, row.dims),
                              fh_integer(call, blank)));
    named->name = "the labels of targets";
    lattice->labels = named;
    return call->status;
}

static fh_value is_past_the_end(struct fh_call *call, const struct lattice *lattice)
{
    struct fh_view column = {.rank = 3, .dims = {lattice->dims[FRAMES], 1, 1}};
    return fh_map(call, FH_GE, ACL_INT64, fh_positions_along(call, &column, FRAMES),
                  lattice->input_lengths);
}

static int open_lattice(struct fh_call *call, struct lattice *lattice, fh_value log_probs,
                        fh_value targets, struct fh_items input_lengths, struct fh_items lengths,
                        int64_t blank)
{
    const int64_t *dims = log_probs->view.dims;
    aclDataType dtype = log_probs->view.dtype;
    FH_TRY(fh_check_listed(call, log_probs));
    FH_TRY(fh_check_rank(log_probs, 3, 3));
    if (log_probs->view.count == 0)
        return FH_REFUSE("logProbs has shape %s; it must not be empty",
                         fh_shape_text(log_probs).chars);
    FH_TRY(fh_check_choice("blank", blank, 0, dims[2] - 1, "one of the classes of logProbs"));
    FH_TRY(check_lengths(input_lengths, dims[BATCH], dims[FRAMES]));
    *lattice = (struct lattice){dtype,
                                {dims[FRAMES], dims[BATCH]},
                                .input_lengths = for_each_sequence(
                                    call, input_lengths.name, dims[BATCH], input_lengths.integers)};
    FH_TRY(find_labels(call, lattice, targets, lengths, blank));
    fh_value is_outside =
        fh_map(call, FH_LOGICAL_OR, ACL_BOOL, is_past_the_end(call, lattice),
               fh_map(call, FH_GT, ACL_INT64, lattice->states, lattice->last_states));
    fh_value emitted =
        fh_take_along(call, log_probs, 2, fh_broadcast(call, lattice->labels, 3, lattice->dims));
    lattice->emissions =
        fh_materialise(call, FH_OF(SELECT, is_outside, FH_NUMBER(-INFINITY), emitted));
    return call->status;
}

/* Checks logAlpha, whose number of states clients round up to a multiple of 8. */
static int find_alphas(struct fh_call *call, const struct lattice *lattice, fh_value *alphas)
{
    const int64_t *dims = lattice->dims;
    int64_t padded = fh_round_up(dims[STATES], 8);
    bool is_exact = (*alphas)->view.rank == 3 && (*alphas)->view.dims[2] == dims[STATES];
    FH_TRY(fh_check_shape(
        *alphas, 3, (int64_t[]){dims[BATCH], dims[FRAMES], is_exact ? dims[STATES] : padded}));
    *alphas = fh_with_axes_swapped(call, *alphas, 0, 1);
    return 0;
}

/* Rows of -infinity, padded for the neighbours of the states at one end. */
static fh_value log_zero_rows(struct fh_call *call, const struct lattice *lattice, int64_t rows)
{
    int64_t dims[] = {rows, lattice->dims[BATCH], lattice->dims[STATES] + REACH};
    return fh_store(call, fh_temporary(call, lattice->dtype, 3, dims), FH_NUMBER(-INFINITY));
}

static fh_value states_from(struct fh_call *call, fh_value rows, int64_t first)
{
    return fh_slice(call, rows, STATES, first, rows->view.dims[STATES] - REACH);
}

/* An additive mask: 0 for each state that may skip to the state two on, or from the one two
 * back. */
static fh_value skip_mask(struct fh_call *call, const struct lattice *lattice, bool looks_back)
{
    aclDataType dtype = lattice->dtype;
    int64_t pairs = lattice->dims[STATES] - REACH;
    fh_value skips = states_from(call, log_zero_rows(call, lattice, 1), 0);
    if (pairs > 0)
        fh_store(
            call, fh_slice(call, skips, STATES, looks_back ? REACH : 0, pairs),
            FH_OF(SELECT,
                  fh_map(call, FH_EQ, ACL_INT64, fh_slice(call, lattice->labels, STATES, 0, pairs),
                         fh_slice(call, lattice->labels, STATES, REACH, pairs)),
                  FH_NUMBER(-INFINITY), FH_NUMBER(0)));
    return skips;
}

/* The logsumexp over each state's three neighbours in a padded row. It works in `buffer`, since a
 * temporary for each frame would make planning slow. */
static fh_value transition(struct fh_call *call, fh_value buffer, fh_value row, fh_value skips,
                           bool looks_back)
{
    aclDataType dtype = buffer->view.dtype;
    int64_t far = looks_back ? 0 : REACH;
    fh_store(call, buffer, FH_OF(ADD, states_from(call, row, far), skips));
    fh_store(call, buffer, FH_OF(LOG_ADD_EXP, buffer, states_from(call, row, 1), FH_NUMBER(1)));
    return fh_store(call, buffer,
                    FH_OF(LOG_ADD_EXP, buffer, states_from(call, row, REACH - far), FH_NUMBER(1)));
}

static fh_value frame_of(struct fh_call *call, fh_value rows, int64_t frame)
{
    return fh_slice(call, rows, FRAMES, frame, 1);
}

/* `zeroInfinity` only concerns the gradient. */
FH_OPERATOR(aclnnCtcLoss, ("aclnn_ctc_loss.h", FH_F32 | FH_F64, .follows_pytorch = true),
            FH_IN(logProbs), FH_IN(targets), FH_INTEGERS(inputLengths), FH_INTEGERS(targetLengths),
            FH_PLAIN(int64_t, blank), FH_PLAIN(bool, zeroInfinity), FH_OUT(negLogLikelihoodOut),
            FH_OUT(logAlphaOut))
{
    (void)zeroInfinity;
    struct lattice lattice;
    const int64_t *dims = lattice.dims;
    aclDataType dtype = logProbs->view.dtype;
    FH_TRY(open_lattice(call, &lattice, logProbs, targets, inputLengths, targetLengths, blank));
    FH_TRY(fh_check_same_dtype(negLogLikelihoodOut, logProbs));
    FH_TRY(fh_check_same_dtype(logAlphaOut, logProbs));
    FH_TRY(fh_check_shape(negLogLikelihoodOut, 1, &dims[BATCH]));
    FH_TRY(find_alphas(call, &lattice, &logAlphaOut));

    /* Row 0 is before the first frame, where every path is in the first state. */
    fh_value alphas = log_zero_rows(call, &lattice, dims[FRAMES] + 1),
             own = states_from(call, alphas, REACH), skips = skip_mask(call, &lattice, true),
             buffer = fh_temporary(call, dtype, 3, lattice.states->view.dims);
    fh_store(call, fh_slice(call, frame_of(call, own, 0), STATES, 0, 1), FH_NUMBER(0));
    for (int64_t frame = 0; frame < dims[FRAMES] && call->status == 0; frame++)
        fh_store(call, frame_of(call, own, frame + 1),
                 FH_OF(ADD, transition(call, buffer, frame_of(call, alphas, frame), skips, true),
                       frame_of(call, lattice.emissions, frame)));

    fh_value last = fh_materialise(
        call, fh_take_along(call, alphas, FRAMES,
                            fh_broadcast(call, lattice.input_lengths, 3,
                                         (int64_t[]){1, dims[BATCH], dims[STATES] + REACH})));
    fh_value on_blank =
                 fh_take_along(call, states_from(call, last, REACH), STATES, lattice.last_states),
             on_label =
                 fh_take_along(call, states_from(call, last, 1), STATES, lattice.last_states);
    fh_store_in_order(call, negLogLikelihoodOut,
                      FH_OF(NEG, FH_OF(LOG_ADD_EXP, on_blank, on_label, FH_NUMBER(1))));
    fh_store(call, logAlphaOut, FH_NUMBER(-INFINITY));
    fh_store(call, fh_slice(call, logAlphaOut, STATES, 0, dims[STATES]),
             fh_slice(call, own, FRAMES, 1, dims[FRAMES]));
    return 0;
}

/* The backward variables: for each frame and state, the log-probability of all that follows it. */
static fh_value betas_of(struct fh_call *call, const struct lattice *lattice)
{
    aclDataType dtype = lattice->dtype;
    fh_value distances = fh_map(call, FH_SUB, ACL_INT64, lattice->last_states, lattice->states);
    fh_value final_betas = fh_materialise(
        call, FH_OF(SELECT, fh_map(call, FH_LE, ACL_INT64, distances, fh_integer(call, 1)),
                    FH_NUMBER(0), FH_NUMBER(-INFINITY)));
    fh_value betas = fh_temporary(call, dtype, 3, lattice->dims),
             next = log_zero_rows(call, lattice, 1),
             buffer = fh_temporary(call, dtype, 3, lattice->states->view.dims),
             skips = skip_mask(call, lattice, false),
             is_over = fh_materialise(call, is_past_the_end(call, lattice));
    int64_t frame = lattice->dims[FRAMES] - 1;
    fh_store(call, frame_of(call, betas, frame), final_betas);
    for (; frame > 0 && call->status == 0; frame--) {
        fh_store(
            call, states_from(call, next, 0),
            FH_OF(ADD, frame_of(call, betas, frame), frame_of(call, lattice->emissions, frame)));
        fh_store(call, frame_of(call, betas, frame - 1),
                 FH_OF(SELECT, frame_of(call, is_over, frame), final_betas,
                       transition(call, buffer, next, skips, false)));
    }
    return betas;
}

/* As PyTorch's, it includes the gradient of the log softmax that made `logProbs`. */
FH_OPERATOR(aclnnCtcLossBackward,
            ("aclnn_ctc_loss_backward.h", FH_F32 | FH_F64, .follows_pytorch = true), FH_IN(gradOut),
            FH_IN(logProbs), FH_IN(targets), FH_INTEGERS(inputLengths), FH_INTEGERS(targetLengths),
            FH_IN(negLogLikelihood), FH_IN(logAlpha), FH_PLAIN(int64_t, blank),
            FH_PLAIN(bool, zeroInfinity), FH_OUT(out))
{
    struct lattice lattice;
    const int64_t *dims = lattice.dims;
    aclDataType dtype = logProbs->view.dtype;
    FH_TRY(open_lattice(call, &lattice, logProbs, targets, inputLengths, targetLengths, blank));
    struct fh_list others = FH_VALUES(gradOut, negLogLikelihood, logAlpha, out);
    for (int i = 0; i < others.size; i++)
        FH_TRY(fh_check_same_dtype(others.items[i], logProbs));
    FH_TRY(fh_check_shape(gradOut, 1, &dims[BATCH]));
    FH_TRY(fh_check_shape(negLogLikelihood, 1, &dims[BATCH]));
    FH_TRY(fh_check_same_shape(out, logProbs));
    FH_TRY(find_alphas(call, &lattice, &logAlpha));

    fh_value losses = fh_with_axis_at(call, negLogLikelihood, 1),
             paths = FH_OF(ADD, fh_slice(call, logAlpha, STATES, 0, dims[STATES]),
                           betas_of(call, &lattice)),
             posteriors = fh_temporary(call, dtype, 3, out->view.dims);
    fh_store_along(call, posteriors, fh_zeros_like(call, posteriors), 2,
                   fh_broadcast(call, lattice.labels, 3, dims), FH_ADDS,
                   FH_OF(EXP, FH_OF(ADD, paths, losses)));
    fh_value gradients =
        FH_OF(MUL, FH_OF(SUB, FH_OF(EXP, logProbs), posteriors), fh_with_axis_at(call, gradOut, 1));
    gradients =
        FH_OF(SELECT, FH_OF(IS_POS_INF, losses), FH_NUMBER(zeroInfinity ? 0 : NAN), gradients);
    fh_store(call, out, FH_OF(SELECT, is_past_the_end(call, &lattice), FH_NUMBER(0), gradients));
    return 0;
}
