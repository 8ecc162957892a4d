/* Recurrent single operators. Each is one direction of one layer. */
#include "base/integers.h"
#include "ops/rnn/recurrence.h"
#include "ops/single/table.h"

/* An input that a card does not read may be empty, or have the rank 0. */
static fh_value if_given(fh_value value)
{
    return value && value->view.count > 0 && value->view.rank > 0 ? value : NULL;
}

/* A state of [B, H], which may have a leading axis of size 1. */
static fh_value state_at(struct fh_call *call, int position)
{
    fh_value state = if_given(OPTIONAL(position));
    return state && state->view.rank == 3 && state->view.dims[0] == 1
               ? fh_without_axis(call, state, 0)
               : state;
}

/* The lengths come as a mask over the output. */
static fh_value mask_at(struct fh_call *call, int position)
{
    fh_value mask = if_given(OPTIONAL(position));
    if (mask && call->status == 0 && fh_succeeds(call, fh_check_dtype(call, mask, FH_FLT)))
        fh_succeeds(call, fh_check_rank(mask, 3, 3));
    return fh_converted(call, mask, ACL_BOOL);
}

static struct fh_recurrence layer_of(struct fh_call *call, enum fh_cell cell)
{
    CHOICE("activation", "tanh");
    if (cell == FH_LSTM)
        CHOICE("gate_order", "ifjo", "ifco");
    else
        CHOICE("gate_order", "rzh");
    if (call->status == 0 &&
        (INTEGER("use_peephole", 0) || INTEGER("num_proj", 0) || REAL("forget_bias", 0) != 0 ||
         !INTEGER("time_major", 1) || !INTEGER("reset_after", 1) || REAL("cell_clip", -1) > 0))
        fh_succeeds(call,
                    FH_REFUSE_AS_GAP("the attributes ask for a cell that PyTorch does not have"));
    return (struct fh_recurrence){cell, CHOICE("direction", "UNIDIRECTIONAL", "REDIRECTIONAL"),
                                  .x = IN(0)};
}

/* The input's weight lies above the hidden state's. */
static void split_weight(struct fh_call *call, struct fh_recurrence *own, fh_value both)
{
    int64_t rows = fh_min(own->x->view.dims[2], both->view.dims[0]);
    if (call->status == 0)
        fh_succeeds(call, fh_check_rank(both, 2, 2));
    own->input_weight = fh_slice(call, both, 0, 0, rows);
    own->hidden_weight = fh_slice(call, both, 0, rows, both->view.dims[0] - rows);
}

static int store_floats(struct fh_call *call, fh_value out, fh_value value)
{
    FH_TRY(call->status);
    FH_TRY(fh_check_dtype(call, out, FH_FLT));
    return fh_deliver(call, out, value);
}

/* The order of the outputs after the first. */
static const int LSTM_SAVED[] = {FH_HIDDEN_STATE, FH_CELL_STATE,  FH_INPUT_GATE, FH_CELL_GATE,
                                 FH_FORGET_GATE,  FH_OUTPUT_GATE, FH_CELL_TANH,  -1},
                 GRU_SAVED[] = {FH_HIDDEN_STATE, FH_UPDATE_GATE, FH_RESET_GATE,
                                FH_NEW_GATE,     FH_HIDDEN_NEW,  -1};

static int run(struct fh_call *call, struct fh_recurrence *own, const int *saved)
{
    FH_TRY(fh_check_recurrence(call, own));
    FH_TRY(store_floats(call, OUT(0), fh_run_recurrence(call, own)));
    for (int i = 0; saved[i] >= 0; i++)
        FH_TRY(store_floats(call, OUT(i + 1), own->saved[saved[i]]));
    return 0;
}

FH_SINGLE(DynamicRNN)
{
    struct fh_recurrence own = layer_of(call, FH_LSTM);
    split_weight(call, &own, IN(1));
    own.input_bias = IN(2);
    own.is_active = mask_at(call, 3);
    own.hidden = state_at(call, 4);
    own.state = state_at(call, 5);
    return run(call, &own, LSTM_SAVED);
}

FH_SINGLE(DynamicRNNV2)
{
    struct fh_recurrence own = layer_of(call, FH_LSTM);
    own.input_weight = IN(1);
    own.hidden_weight = IN(2);
    own.input_bias = OPTIONAL(3);
    own.is_active = mask_at(call, 4);
    own.hidden = state_at(call, 5);
    own.state = state_at(call, 6);
    return run(call, &own, LSTM_SAVED);
}

FH_SINGLE(DynamicGRUV2)
{
    struct fh_recurrence own = layer_of(call, FH_GRU);
    own.input_weight = IN(1);
    own.hidden_weight = IN(2);
    own.input_bias = OPTIONAL(3);
    own.hidden_bias = OPTIONAL(4);
    own.is_active = mask_at(call, 5);
    own.hidden = state_at(call, 6);
    return run(call, &own, GRU_SAVED);
}

/* The inputs from `first` are the saved states, the gradients of the output and of those states,
 * and the other saved tensors. */
static int run_backward(struct fh_call *call, struct fh_recurrence *own, int first,
                        struct fh_recurrence_gradients *gradients)
{
    const int *saved = own->cell == FH_LSTM ? LSTM_SAVED : GRU_SAVED;
    int states = own->cell == FH_LSTM ? 2 : 1;
    FH_TRY(fh_check_recurrence(call, own));
    int64_t dims[] = {own->x->view.dims[0], own->x->view.dims[1], own->hidden_weight->view.dims[0]};
    for (int i = 0; saved[i] >= 0; i++) {
        fh_value given = IN(first + i + (i < states ? 0 : states + 1));
        FH_TRY(fh_check_dtype(call, given, FH_FLT));
        own->saved[saved[i]] = fh_reshaped(call, given, 3, dims);
    }
    for (int i = 0; i <= states; i++)
        FH_TRY(fh_check_dtype(call, IN(first + states + i), FH_FLT));
    *gradients = (struct fh_recurrence_gradients){
        fh_reshaped(call, IN(first + states), 3, dims),
        fh_reshaped(call, IN(first + states + 1), 2, dims + 1),
        .state = states == 2 ? fh_reshaped(call, IN(first + states + 2), 2, dims + 1) : NULL};
    FH_TRY(call->status);
    fh_run_recurrence_backward(call, own, gradients);
    return 0;
}

static int store_each(struct fh_call *call, int first, struct fh_list values)
{
    for (int i = 0; i < values.size; i++)
        FH_TRY(store_floats(call, OUT(first + i), values.items[i]));
    return 0;
}

FH_SINGLE(DynamicRNNGrad)
{
    struct fh_recurrence own = layer_of(call, FH_LSTM), weights = own;
    struct fh_recurrence_gradients found;
    split_weight(call, &own, IN(1));
    own.hidden = state_at(call, 4);
    own.state = state_at(call, 5);
    own.is_active = mask_at(call, 16);
    FH_TRY(run_backward(call, &own, 6, &found));
    split_weight(call, &weights, fh_shaped_like(call, OUT(0), IN(1)));
    FH_TRY(store_floats(call, weights.input_weight, found.input_weight));
    FH_TRY(store_floats(call, weights.hidden_weight, found.hidden_weight));
    return store_each(call, 1, FH_VALUES(found.input_bias, found.x, found.hidden, found.state));
}

FH_SINGLE(DynamicRNNV2Grad)
{
    struct fh_recurrence own = layer_of(call, FH_LSTM);
    struct fh_recurrence_gradients found;
    if (own.x->view.rank == 2) /* a cell's one step */
        own.x =
            fh_in_shape(call, own.x, 3, (int64_t[]){1, own.x->view.dims[0], own.x->view.dims[1]});
    own.input_weight = IN(1);
    own.hidden_weight = IN(2);
    own.hidden = state_at(call, 4);
    own.state = state_at(call, 5);
    own.is_active = mask_at(call, 16);
    FH_TRY(run_backward(call, &own, 6, &found));
    return store_each(call, 0,
                      FH_VALUES(found.input_weight, found.hidden_weight, found.input_bias, found.x,
                                found.hidden, found.state));
}

FH_SINGLE(DynamicGRUV2Grad)
{
    struct fh_recurrence own = layer_of(call, FH_GRU);
    struct fh_recurrence_gradients found;
    own.input_weight = IN(1);
    own.hidden_weight = IN(2);
    own.hidden = state_at(call, 4);
    FH_TRY(run_backward(call, &own, 5, &found));
    return store_each(call, 0,
                      FH_VALUES(found.input_weight, found.hidden_weight, found.input_bias,
                                found.hidden_bias, found.x, found.hidden));
}
