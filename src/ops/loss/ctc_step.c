/* Connectionist temporal classification (CTC): the probability of a target, summed over every
 * alignment with the frames, by the forward-backward algorithm in log space. A target of n labels
 * has 2 n + 1 states, with a blank around each label. */
#include "ops/loss/ctc_step.h"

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

static fh_value for_each_sequence(struct fh_call *call, fh_value vector)
{
    return fh_with_rank(call, fh_with_axis_at(call, vector, 1), 3);
}

static void find_labels(struct fh_call *call, struct lattice *lattice, const struct fh_ctc *ctc,
                        const fh_value *operands)
{
    const aclDataType dtype = ACL_INT64;
    struct fh_view row = {.rank = 3, .dims = {1, lattice->dims[BATCH], lattice->dims[STATES]}};
    fh_value one = fh_integer(call, 1), two = fh_integer(call, 2);
    fh_value states = lattice->states = fh_in_memory(call, fh_positions_along(call, &row, STATES));
    lattice->last_states =
        FH_OF(MUL, for_each_sequence(call, operands[FH_CTC_TARGET_LENGTHS]), two);
    fh_value is_label = FH_OF(LOGICAL_AND, FH_OF(BITWISE_AND, states, one),
                              FH_OF(LT, states, lattice->last_states));
    fh_value label_indices = FH_OF(ADD, for_each_sequence(call, operands[FH_CTC_TARGET_OFFSETS]),
                                   FH_OF(DIV_FLOOR, states, two));
    label_indices = fh_as_vector(call, FH_OF(SELECT, is_label, label_indices, fh_integer(call, 0)));
    fh_value labels =
        ctc->max_target_length == 0
            ? label_indices
            : fh_take_along(call, fh_as_vector(call, operands[FH_CTC_TARGETS]), 0, label_indices);
    struct fh_value_data *named =
        fh_derive(call, FH_OF(SELECT, is_label, fh_in_shape(call, labels, 3, row.dims),
                              fh_integer(call, ctc->blank)));
    named->name = "the labels of targets";
    lattice->labels = named;
}

static fh_value is_past_the_end(struct fh_call *call, const struct lattice *lattice)
{
    struct fh_view column = {.rank = 3, .dims = {lattice->dims[FRAMES], 1, 1}};
    return fh_map(call, FH_GE, ACL_INT64, fh_positions_along(call, &column, FRAMES),
                  lattice->input_lengths);
}

static void make_lattice(struct fh_call *call, struct lattice *lattice, const struct fh_ctc *ctc,
                         const fh_value *operands)
{
    fh_value log_probs = operands[FH_CTC_LOG_PROBS];
    const int64_t *dims = log_probs->view.dims;
    aclDataType dtype = log_probs->view.dtype;
    *lattice =
        (struct lattice){dtype,
                         {dims[FRAMES], dims[BATCH], 2 * ctc->max_target_length + 1},
                         .input_lengths = for_each_sequence(call, operands[FH_CTC_INPUT_LENGTHS])};
    find_labels(call, lattice, ctc, operands);
    fh_value is_outside =
        fh_map(call, FH_LOGICAL_OR, ACL_BOOL, is_past_the_end(call, lattice),
               fh_map(call, FH_GT, ACL_INT64, lattice->states, lattice->last_states));
    fh_value emitted =
        fh_take_along(call, log_probs, 2, fh_broadcast(call, lattice->labels, 3, lattice->dims));
    lattice->emissions =
        fh_materialise(call, FH_OF(SELECT, is_outside, FH_NUMBER(-INFINITY), emitted));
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

static void store_losses(struct fh_call *call, const struct lattice *lattice, fh_value out,
                         fh_value log_alpha)
{
    const int64_t *dims = lattice->dims;
    aclDataType dtype = lattice->dtype;
    /* Row 0 is before the first frame, where every path is in the first state. */
    fh_value alphas = log_zero_rows(call, lattice, dims[FRAMES] + 1),
             own = states_from(call, alphas, REACH), skips = skip_mask(call, lattice, true),
             buffer = fh_temporary(call, dtype, 3, lattice->states->view.dims);
    fh_store(call, fh_slice(call, frame_of(call, own, 0), STATES, 0, 1), FH_NUMBER(0));
    for (int64_t frame = 0; frame < dims[FRAMES] && call->status == 0; frame++)
        fh_store(call, frame_of(call, own, frame + 1),
                 FH_OF(ADD, transition(call, buffer, frame_of(call, alphas, frame), skips, true),
                       frame_of(call, lattice->emissions, frame)));

    fh_value last = fh_materialise(
        call, fh_take_along(call, alphas, FRAMES,
                            fh_broadcast(call, lattice->input_lengths, 3,
                                         (int64_t[]){1, dims[BATCH], dims[STATES] + REACH})));
    fh_value on_blank =
                 fh_take_along(call, states_from(call, last, REACH), STATES, lattice->last_states),
             on_label =
                 fh_take_along(call, states_from(call, last, 1), STATES, lattice->last_states);
    fh_store_in_order(call, out, FH_OF(NEG, FH_OF(LOG_ADD_EXP, on_blank, on_label, FH_NUMBER(1))));
    fh_store(call, log_alpha, FH_NUMBER(-INFINITY));
    fh_store(call, fh_slice(call, log_alpha, STATES, 0, dims[STATES]),
             fh_slice(call, own, FRAMES, 1, dims[FRAMES]));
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

/* As PyTorch's, it includes the gradient of the log softmax that made the log-probabilities. */
static void store_gradient(struct fh_call *call, const struct lattice *lattice,
                           const fh_value *operands, fh_value log_alpha, bool zeroes_infinity)
{
    const int64_t *dims = lattice->dims;
    aclDataType dtype = lattice->dtype;
    fh_value out = operands[0];
    fh_value losses = fh_with_axis_at(call, operands[FH_CTC_LOSSES], 1),
             paths = FH_OF(ADD, fh_slice(call, log_alpha, STATES, 0, dims[STATES]),
                           betas_of(call, lattice)),
             posteriors = fh_temporary(call, dtype, 3, out->view.dims);
    fh_store_along(call, posteriors, fh_zeros_like(call, posteriors), 2,
                   fh_broadcast(call, lattice->labels, 3, dims), FH_ADDS,
                   FH_OF(EXP, FH_OF(ADD, paths, losses)));
    fh_value gradients = FH_OF(MUL, FH_OF(SUB, FH_OF(EXP, operands[FH_CTC_LOG_PROBS]), posteriors),
                               fh_with_axis_at(call, operands[FH_CTC_GRAD_LOSSES], 1));
    gradients =
        FH_OF(SELECT, FH_OF(IS_POS_INF, losses), FH_NUMBER(zeroes_infinity ? 0 : NAN), gradients);
    fh_store(call, out, FH_OF(SELECT, is_past_the_end(call, lattice), FH_NUMBER(0), gradients));
}

static void decompose(struct fh_call *call, const struct fh_step *step, const fh_value *operands)
{
    struct lattice lattice;
    fh_value log_alpha = fh_with_axes_swapped(call, operands[FH_CTC_LOG_ALPHA], 0, 1);
    make_lattice(call, &lattice, &step->ctc, operands);
    if (call->status != 0)
        return;
    if (step->ctc.is_gradient)
        store_gradient(call, &lattice, operands, log_alpha, step->ctc.zeroes_infinity);
    else
        store_losses(call, &lattice, operands[0], log_alpha);
}

void fh_store_ctc(struct fh_call *call, struct fh_ctc ctc, fh_value out, fh_value log_alpha,
                  struct fh_list inputs)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_CTC);
    step->ctc = ctc;
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, log_alpha, ctc.is_gradient ? FH_READ : FH_WRITE);
    fh_add_operands(step, inputs, FH_READ);
    fh_end_coarse_step(call, step, decompose);
}
