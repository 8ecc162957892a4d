#include "ops/rnn/recurrence.h"

#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

static const aclDataType dtype = ACL_FLOAT;

/* The plan has several steps for each time step. */
enum { MOST_TIME_STEPS = 1 << 16 };

int fh_check_recurrence(struct fh_call *call, const struct fh_recurrence *own)
{
    struct fh_list floats = FH_VALUES(own->x, own->input_weight, own->hidden_weight,
                                      own->input_bias, own->hidden_bias, own->hidden, own->state);
    FH_TRY(call->status);
    for (int i = 0; i < floats.size; i++)
        FH_TRY(fh_check_dtype(call, floats.items[i], FH_FLT));
    FH_TRY(fh_check_rank(own->x, 3, 3));
    FH_TRY(fh_check_rank(own->hidden_weight, 2, 2));
    const int64_t *dims = own->x->view.dims, width = own->hidden_weight->view.dims[0];
    FH_TRY(
        fh_check_supported("the number of time steps", dims[0], 1, MOST_TIME_STEPS, "1 to 65536"));
    FH_TRY(fh_check_choice("the hidden size", width, 1, INT32_MAX, "positive"));
    int64_t wide = own->cell * width;
    FH_TRY(fh_check_shape(own->hidden_weight, 2, (int64_t[]){width, wide}));
    FH_TRY(fh_check_shape(own->input_weight, 2, (int64_t[]){dims[2], wide}));
    FH_TRY(fh_check_shape(own->input_bias, 1, &wide));
    FH_TRY(fh_check_shape(own->hidden_bias, 1, &wide));
    FH_TRY(fh_check_shape(own->hidden, 2, (int64_t[]){dims[1], width}));
    FH_TRY(fh_check_shape(own->state, 2, (int64_t[]){dims[1], width}));
    return own->is_active ? fh_check_broadcasts_to(own->is_active, "the output", 3,
                                                   (int64_t[]){dims[0], dims[1], width})
                          : 0;
}

static int64_t time_of(const struct fh_recurrence *own, int64_t step)
{
    return own->is_reversed ? own->x->view.dims[0] - 1 - step : step;
}

static fh_value at(struct fh_call *call, fh_value series, int64_t time)
{
    return fh_without_axis(call, fh_slice(call, series, 0, series->view.dims[0] > 1 ? time : 0, 1),
                           0);
}

static fh_value gate_of(struct fh_call *call, const struct fh_recurrence *own, fh_value gates,
                        int gate)
{
    int last = gates->view.rank - 1;
    int64_t width = gates->view.dims[last] / own->cell;
    return fh_slice(call, gates, last, gate * width, width);
}

/* A temporary of [T, B, count H]. */
static fh_value series(struct fh_call *call, const struct fh_recurrence *own, int count)
{
    const int64_t *dims = own->x->view.dims;
    return fh_temporary(call, dtype, 3,
                        (int64_t[]){dims[0], dims[1], count * own->hidden_weight->view.dims[0]});
}

static fh_value as_rows(struct fh_call *call, fh_value value)
{
    const int64_t *dims = value->view.dims;
    return fh_in_shape(call, value, 2, (int64_t[]){dims[0] * dims[1], dims[2]});
}

static fh_value plus_product(struct fh_call *call, fh_value bias, fh_value a, fh_value b)
{
    return bias ? fh_matmul_with_bias(call, dtype, bias, fh_integer(call, 1), dtype, a, b)
                : fh_matmul(call, dtype, a, b);
}

static fh_value if_active(struct fh_call *call, const struct fh_recurrence *own, int64_t time,
                          fh_value value, fh_value otherwise)
{
    return own->is_active ? FH_OF(SELECT, at(call, own->is_active, time), value, otherwise) : value;
}

/* A state before a step. */
static fh_value before(struct fh_call *call, const struct fh_recurrence *own, int which,
                       int64_t step)
{
    fh_value initial = which == FH_HIDDEN_STATE ? own->hidden : own->state;
    if (step > 0)
        return at(call, own->saved[which], time_of(own, step - 1));
    return initial ? initial : fh_zeros_like(call, at(call, own->saved[which], 0));
}

/* `gates` has the inputs' products, and gets the gates. */
static void advance_lstm(struct fh_call *call, const struct fh_recurrence *own, fh_value gates,
                         int64_t step)
{
    int64_t time = time_of(own, step);
    fh_value hidden = before(call, own, FH_HIDDEN_STATE, step),
             state = before(call, own, FH_CELL_STATE, step), gate[FH_LSTM];
    gates = at(call, gates, time);
    fh_store(call, gates, plus_product(call, gates, hidden, own->hidden_weight));
    for (int i = 0; i < FH_LSTM; i++) {
        gate[i] = gate_of(call, own, gates, i);
        fh_store(call, gate[i],
                 fh_map(call, i == FH_CELL_GATE ? FH_TANH : FH_SIGMOID, dtype, gate[i]));
    }
    state = fh_store(call, at(call, own->saved[FH_CELL_STATE], time),
                     if_active(call, own, time,
                               FH_OF(ADD_PRODUCTS, gate[FH_FORGET_GATE], state, gate[FH_INPUT_GATE],
                                     gate[FH_CELL_GATE]),
                               state));
    fh_value squashed =
        fh_store(call, at(call, own->saved[FH_CELL_TANH], time), FH_OF(TANH, state));
    fh_store(call, at(call, own->saved[FH_HIDDEN_STATE], time),
             if_active(call, own, time, FH_OF(MUL, gate[FH_OUTPUT_GATE], squashed), hidden));
}

static void advance_gru(struct fh_call *call, const struct fh_recurrence *own, fh_value gates,
                        int64_t step)
{
    int64_t time = time_of(own, step);
    fh_value hidden = before(call, own, FH_HIDDEN_STATE, step), gate[FH_GRU],
             products = fh_materialise(
                 call, plus_product(call, own->hidden_bias, hidden, own->hidden_weight));
    for (int i = 0; i < FH_GRU; i++) {
        fh_value product = gate_of(call, own, products, i);
        gate[i] = at(call, gate_of(call, own, gates, i), time);
        fh_store(call, gate[i],
                 i == FH_NEW_GATE
                     ? FH_OF(TANH, FH_OF(ADD_SCALED, gate[i], gate[FH_RESET_GATE], product))
                     : FH_OF(SIGMOID, FH_OF(ADD, gate[i], product)));
    }
    fh_store(call, at(call, own->saved[FH_HIDDEN_STATE], time),
             if_active(call, own, time,
                       FH_OF(LERP, gate[FH_NEW_GATE], hidden, gate[FH_UPDATE_GATE]), hidden));
    fh_store(call, at(call, own->saved[FH_HIDDEN_NEW], time),
             gate_of(call, own, products, FH_NEW_GATE));
}

fh_value fh_run_recurrence(struct fh_call *call, struct fh_recurrence *own)
{
    bool is_lstm = own->cell == FH_LSTM;
    fh_value gates = series(call, own, own->cell), bias = own->input_bias;
    if (is_lstm && own->hidden_bias)
        bias = bias ? FH_OF(ADD, bias, own->hidden_bias) : own->hidden_bias;
    fh_store(call, as_rows(call, gates),
             plus_product(call, bias, as_rows(call, own->x), own->input_weight));
    /* Every step reads this weight, so it is converted once. */
    own->hidden_weight = fh_dense_input(call, own->hidden_weight, dtype);
    for (int i = 0; i < FH_SAVED_COUNT; i++)
        own->saved[i] = i < (int)own->cell ? gate_of(call, own, gates, i) : series(call, own, 1);
    for (int64_t step = 0; step < own->x->view.dims[0] && call->status == 0; step++)
        (is_lstm ? advance_lstm : advance_gru)(call, own, gates, step);
    fh_value out = own->saved[FH_HIDDEN_STATE];
    return own->is_active ? fh_materialise(call, FH_OF(SELECT, own->is_active, out, FH_NUMBER(0)))
                          : out;
}

fh_value fh_final_state(struct fh_call *call, const struct fh_recurrence *own, int which)
{
    return before(call, own, which, own->x->view.dims[0]);
}

/* The gradients before the gates' activations, of the inputs' products and the hidden state's. They
 * differ only in a GRU's last gate. */
struct gate_gradients {
    fh_value of_input, of_hidden;
};

/* `hidden` is the gradient of the step's hidden state. Returns what passes to the state before
 * other than through the weights, or NULL. */
static fh_value retreat_lstm(struct fh_call *call, const struct fh_recurrence *own, int64_t step,
                             fh_value hidden, fh_value state, fh_value gates)
{
    int64_t time = time_of(own, step);
    fh_value saved[FH_SAVED_COUNT], zero = FH_NUMBER(0);
    for (int i = 0; i < FH_SAVED_COUNT; i++)
        saved[i] = at(call, own->saved[i], time);
    fh_value total =
        fh_materialise(call, FH_OF(ADD, state,
                                   FH_OF(TANH_GRADIENT, FH_OF(MUL, hidden, saved[FH_OUTPUT_GATE]),
                                         saved[FH_CELL_TANH])));
    const fh_value factors[FH_LSTM][2] = {{total, saved[FH_CELL_GATE]},
                                          {total, before(call, own, FH_CELL_STATE, step)},
                                          {total, saved[FH_INPUT_GATE]},
                                          {hidden, saved[FH_CELL_TANH]}};
    for (int i = 0; i < FH_LSTM; i++)
        fh_store(call, gate_of(call, own, gates, i),
                 if_active(call, own, time,
                           fh_map(call, i == FH_CELL_GATE ? FH_TANH_GRADIENT : FH_SIGMOID_GRADIENT,
                                  dtype, FH_OF(MUL, factors[i][0], factors[i][1]), saved[i]),
                           zero));
    fh_store(call, state,
             if_active(call, own, time, FH_OF(MUL, total, saved[FH_FORGET_GATE]), state));
    return own->is_active ? if_active(call, own, time, zero, hidden) : NULL;
}

static fh_value retreat_gru(struct fh_call *call, const struct fh_recurrence *own, int64_t step,
                            fh_value hidden, struct gate_gradients gates)
{
    int64_t time = time_of(own, step);
    fh_value reset = at(call, own->saved[FH_RESET_GATE], time),
             update = at(call, own->saved[FH_UPDATE_GATE], time),
             fresh = at(call, own->saved[FH_NEW_GATE], time),
             used = if_active(call, own, time, hidden, FH_NUMBER(0)),
             to_new = fh_materialise(
                 call, FH_OF(TANH_GRADIENT, FH_OF(SUB_SCALED, used, used, update), fresh));
    const fh_value each[FH_GRU] = {
        FH_OF(SIGMOID_GRADIENT, FH_OF(MUL, to_new, at(call, own->saved[FH_HIDDEN_NEW], time)),
              reset),
        FH_OF(SIGMOID_GRADIENT,
              FH_OF(MUL, used, FH_OF(SUB, before(call, own, FH_HIDDEN_STATE, step), fresh)),
              update),
        to_new};
    for (int i = 0; i < FH_GRU; i++) {
        fh_value gradient = fh_store(call, gate_of(call, own, gates.of_input, i), each[i]);
        fh_store(call, gate_of(call, own, gates.of_hidden, i),
                 i == FH_NEW_GATE ? FH_OF(MUL, gradient, reset) : gradient);
    }
    return if_active(call, own, time, FH_OF(MUL, hidden, update), hidden);
}

static fh_value transposed(struct fh_call *call, fh_value matrix)
{
    return fh_with_axes_swapped(call, matrix, 0, 1);
}

/* The hidden state before each step. */
static fh_value earlier_states(struct fh_call *call, const struct fh_recurrence *own)
{
    fh_value states = series(call, own, 1);
    int64_t others = own->x->view.dims[0] - 1;
    fh_store(call, at(call, states, time_of(own, 0)), before(call, own, FH_HIDDEN_STATE, 0));
    fh_store(call, fh_slice(call, states, 0, !own->is_reversed, others),
             fh_slice(call, own->saved[FH_HIDDEN_STATE], 0, own->is_reversed, others));
    return states;
}

static fh_value column_sums(struct fh_call *call, fh_value rows)
{
    return fh_as_vector(call, fh_reduce(call, FH_SUM, dtype, rows, 1U));
}

void fh_run_recurrence_backward(struct fh_call *call, const struct fh_recurrence *own,
                                struct fh_recurrence_gradients *gradients)
{
    bool is_lstm = own->cell == FH_LSTM;
    fh_value zero = FH_NUMBER(0), model = at(call, own->saved[FH_HIDDEN_STATE], 0),
             hidden = fh_store(call, fh_temporary_like(call, model, dtype),
                               gradients->hidden ? gradients->hidden : zero),
             state = fh_store(call, fh_temporary_like(call, model, dtype),
                              gradients->state ? gradients->state : zero),
             weight = fh_dense_input(call, transposed(call, own->hidden_weight), dtype);
    struct gate_gradients gates = {.of_input = series(call, own, own->cell)};
    gates.of_hidden = is_lstm ? gates.of_input : series(call, own, own->cell);
    for (int64_t step = own->x->view.dims[0] - 1; step >= 0 && call->status == 0; step--) {
        int64_t time = time_of(own, step);
        struct gate_gradients now = {at(call, gates.of_input, time),
                                     at(call, gates.of_hidden, time)};
        fh_value total = gradients->out
                             ? fh_materialise(
                                   call, FH_OF(ADD, hidden,
                                               if_active(call, own, time,
                                                         at(call, gradients->out, time), zero)))
                             : hidden,
                 direct = is_lstm ? retreat_lstm(call, own, step, total, state, now.of_input)
                                  : retreat_gru(call, own, step, total, now);
        hidden = fh_materialise(call, plus_product(call, direct, now.of_hidden, weight));
    }
    fh_value of_input = as_rows(call, gates.of_input), of_hidden = as_rows(call, gates.of_hidden);
    *gradients = (struct fh_recurrence_gradients){
        NULL,
        hidden,
        state,
        fh_shaped_like(call, fh_matmul(call, dtype, of_input, transposed(call, own->input_weight)),
                       own->x),
        fh_matmul(call, dtype, transposed(call, as_rows(call, own->x)), of_input),
        fh_matmul(call, dtype, transposed(call, as_rows(call, earlier_states(call, own))),
                  of_hidden),
        column_sums(call, of_input),
        column_sums(call, of_hidden)};
}
