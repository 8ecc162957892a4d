/*
 * nn.LSTM and nn.GRU. A layer has a recurrence for each direction, and the lists of saved tensors
 * have one for each recurrence. With `batchSizes` the input is [T B, I], padded as torch-npu packs
 * it.
 */
#include "ops/core/expressions.h"
#include "ops/core/reshape.h"
#include "ops/rnn/recurrence.h"

static const aclDataType dtype = ACL_FLOAT;

struct network {
    enum fh_cell cell;
    fh_value input, hidden, state, batch_sizes;
    struct fh_list parameters;
    bool has_biases, is_bidirectional, is_batch_first;
    int64_t layers;
    struct fh_list saved[FH_SAVED_COUNT];

    int64_t directions, steps, batch, width;
    fh_value is_active;
};

/* Checks a tensor with a vector for each time step and batch, and gives it the axes [T, B, size].
 */
static int find_series(struct fh_call *call, const struct network *own, int64_t size,
                       fh_value *series)
{
    int64_t dims[] = {own->steps, own->batch, size};
    FH_TRY(fh_check_dtype(call, *series, FH_DTYPE(own->input->view.dtype)));
    if (*series && own->batch_sizes && (*series)->view.rank == 2) {
        FH_TRY(fh_check_shape(*series, 2, (int64_t[]){own->steps * own->batch, size}));
        struct fh_value_data *split = fh_derive(call, fh_with_axis_at(call, *series, 0));
        memcpy(split->view.dims, dims, sizeof dims);
        split->view.strides[0] = own->batch * split->view.strides[1];
        *series = split;
    } else if (*series && own->is_batch_first) {
        FH_TRY(fh_check_shape(*series, 3, (int64_t[]){own->batch, own->steps, size}));
        *series = fh_with_axes_swapped(call, *series, 0, 1);
    }
    return fh_check_shape(*series, 3, dims);
}

static int check_states(const struct fh_call *call, const struct network *own,
                        struct fh_list states)
{
    for (int i = 0; i < states.size; i++) {
        FH_TRY(fh_check_dtype(call, states.items[i], FH_DTYPE(own->input->view.dtype)));
        FH_TRY(fh_check_shape(states.items[i], 3,
                              (int64_t[]){own->layers * own->directions, own->batch, own->width}));
    }
    return 0;
}

static int check_count(struct fh_list list, int64_t count)
{
    if (list.size != count)
        return FH_REFUSE("%s has %" PRId64 " tensors; it must have %" PRId64, list.name, list.size,
                         count);
    for (int i = 0; i < list.size; i++)
        FH_TRY(fh_aclnn_require(list.items[i], list.name));
    return 0;
}

static int find_time(struct fh_call *call, struct network *own)
{
    const int64_t *dims = own->input->view.dims;
    FH_TRY(fh_check_dtype(call, own->batch_sizes, FH_I32 | FH_I64));
    if (!own->batch_sizes) {
        own->steps = dims[own->is_batch_first];
        own->batch = dims[!own->is_batch_first];
        return fh_check_rank(own->input, 3, 3);
    }
    FH_TRY(fh_check_rank(own->input, 2, 2));
    FH_TRY(fh_check_rank(own->batch_sizes, 1, 1));
    own->is_batch_first = false;
    own->steps = own->batch_sizes->view.count;
    own->batch = dims[0] / fh_max(own->steps, 1);
    own->is_active = fh_materialise(
        call,
        fh_map(call, FH_LT, ACL_INT64,
               fh_positions_along(call, &(struct fh_view){.rank = 2, .dims = {own->batch, 1}}, 0),
               fh_in_shape(call, own->batch_sizes, 3, (int64_t[]){own->steps, 1, 1})));
    return 0;
}

static int begin(struct fh_call *call, struct network *own, bool needs_saved)
{
    FH_TRY(fh_check_listed(call, own->input));
    FH_TRY(fh_check_choice("numLayers", own->layers, 1, FH_MOST_MEMBERS, "1 to 65536"));
    own->directions = 1 + own->is_bidirectional;
    int64_t count = own->layers * own->directions;
    FH_TRY(check_count(own->parameters, count * (own->has_biases ? 4 : 2)));
    for (int i = 0; i < own->parameters.size; i++) {
        FH_TRY(fh_check_same_dtype(own->parameters.items[i], own->input));
        FH_TRY(fh_check_rank(own->parameters.items[i], own->has_biases && i % 4 > 1 ? 1 : 2, 2));
    }
    own->width = own->parameters.items[1]->view.dims[1];
    FH_TRY(find_time(call, own));
    FH_TRY(find_series(call, own, own->input->view.dims[own->input->view.rank - 1], &own->input));
    FH_TRY(check_states(call, own, FH_VALUES(own->hidden, own->state)));
    for (int i = 0; i < FH_SAVED_COUNT; i++) {
        if (!needs_saved) /* for inference the wheel passes placeholders */
            own->saved[i].size = 0;
        struct fh_list list = own->saved[i];
        if (needs_saved && list.name) {
            FH_TRY(fh_aclnn_require(list.size > 0 ? list.items : NULL, list.name));
            FH_TRY(check_count(list, count));
        }
        for (int j = 0; j < list.size; j++) {
            FH_TRY(fh_check_same_dtype(list.items[j], own->input));
            FH_TRY(
                fh_check_shape(list.items[j], 3, (int64_t[]){own->steps, own->batch, own->width}));
        }
    }
    return 0;
}

static fh_value state_of(struct fh_call *call, fh_value states, int64_t number)
{
    return states ? fh_without_axis(call, fh_slice(call, states, 0, number, 1), 0) : NULL;
}

static const fh_value *parameters_of(const struct network *own, struct fh_list list, int64_t number)
{
    return list.items + number * (own->has_biases ? 4 : 2);
}

static fh_value transposed(struct fh_call *call, fh_value matrix)
{
    return fh_with_axes_swapped(call, matrix, 0, 1);
}

static int find_recurrence(struct fh_call *call, const struct network *own, int64_t number,
                           fh_value x, struct fh_recurrence *found)
{
    const fh_value *weights = parameters_of(own, own->parameters, number);
    *found = (struct fh_recurrence){own->cell,
                                    number % own->directions == 1,
                                    x,
                                    transposed(call, weights[0]),
                                    transposed(call, weights[1]),
                                    own->has_biases ? weights[2] : NULL,
                                    own->has_biases ? weights[3] : NULL,
                                    state_of(call, own->hidden, number),
                                    state_of(call, own->state, number),
                                    own->is_active,
                                    {NULL}};
    FH_TRY(fh_check_shape(weights[1], 2, (int64_t[]){own->cell * own->width, own->width}));
    FH_TRY(fh_check_shape(weights[0], 2, (int64_t[]){own->cell * own->width, x->view.dims[2]}));
    return fh_check_recurrence(call, found);
}

/* A direction's part of a layer's output. */
static fh_value side_of(struct fh_call *call, const struct network *own, fh_value out,
                        int64_t number)
{
    return fh_slice(call, out, 2, number % own->directions * own->width, own->width);
}

static fh_value layer_output(struct fh_call *call, const struct network *own)
{
    return fh_temporary(call, dtype, 3,
                        (int64_t[]){own->steps, own->batch, own->directions * own->width});
}

static int run_forward(struct fh_call *call, struct network *own, double dropout, bool trains,
                       fh_value out, fh_value hidden, fh_value state)
{
    FH_TRY(begin(call, own, trains));
    if (trains && own->layers > 1 && dropout != 0)
        return FH_REFUSE_AS_GAP("dropout is %g; it must be 0, since the call has no seed", dropout);
    FH_TRY(find_series(call, own, own->directions * own->width, &out));
    FH_TRY(check_states(call, own, FH_VALUES(hidden, state)));
    fh_value x = own->input;
    for (int64_t layer = 0, number = 0; layer < own->layers; layer++) {
        fh_value y = layer == own->layers - 1 ? out : layer_output(call, own);
        for (; number < (layer + 1) * own->directions; number++) {
            struct fh_recurrence each;
            FH_TRY(find_recurrence(call, own, number, x, &each));
            fh_store(call, side_of(call, own, y, number), fh_run_recurrence(call, &each));
            fh_store(call, state_of(call, hidden, number),
                     fh_final_state(call, &each, FH_HIDDEN_STATE));
            if (state)
                fh_store(call, state_of(call, state, number),
                         fh_final_state(call, &each, FH_CELL_STATE));
            for (int i = 0; i < FH_SAVED_COUNT; i++)
                if (own->saved[i].size > 0)
                    fh_store(call, own->saved[i].items[number], each.saved[i]);
        }
        x = y;
    }
    return 0;
}

/* A layer's input, from the states that the layer before saved. */
static fh_value input_of(struct fh_call *call, const struct network *own, int64_t layer)
{
    if (layer == 0)
        return own->input;
    fh_value x = layer_output(call, own);
    for (int64_t number = (layer - 1) * own->directions; number < layer * own->directions; number++)
        fh_store(call, side_of(call, own, x, number), own->saved[FH_HIDDEN_STATE].items[number]);
    return x;
}

/* `given` has the gradients of the three results, and `wanted` is for those of the three inputs. */
static int run_backward(struct fh_call *call, struct network *own,
                        struct fh_recurrence_gradients given, struct fh_recurrence_gradients wanted,
                        struct fh_list parameters)
{
    FH_TRY(begin(call, own, true));
    FH_TRY(find_series(call, own, own->directions * own->width, &given.out));
    FH_TRY(find_series(call, own, own->input->view.dims[2], &wanted.x));
    FH_TRY(
        check_states(call, own, FH_VALUES(given.hidden, given.state, wanted.hidden, wanted.state)));
    FH_TRY(check_count(parameters, own->parameters.size));
    for (int i = 0; i < parameters.size; i++) {
        FH_TRY(fh_check_same_dtype(parameters.items[i], own->input));
        FH_TRY(fh_check_same_shape(parameters.items[i], own->parameters.items[i]));
    }
    for (int64_t layer = own->layers - 1; layer >= 0; layer--) {
        fh_value x = input_of(call, own, layer), to_x = NULL;
        for (int64_t number = layer * own->directions; number < (layer + 1) * own->directions;
             number++) {
            struct fh_recurrence each;
            struct fh_recurrence_gradients found = {
                given.out ? side_of(call, own, given.out, number) : NULL,
                state_of(call, given.hidden, number), .state = state_of(call, given.state, number)};
            FH_TRY(find_recurrence(call, own, number, x, &each));
            for (int i = 0; i < FH_SAVED_COUNT; i++)
                each.saved[i] = own->saved[i].size > 0 ? own->saved[i].items[number] : NULL;
            fh_run_recurrence_backward(call, &each, &found);
            const fh_value *outs = parameters_of(own, parameters, number);
            fh_store(call, transposed(call, outs[0]), found.input_weight);
            fh_store(call, transposed(call, outs[1]), found.hidden_weight);
            for (int i = 2; own->has_biases && i < 4; i++)
                fh_store(call, outs[i], i == 2 ? found.input_bias : found.hidden_bias);
            fh_store(call, state_of(call, wanted.hidden, number), found.hidden);
            if (wanted.state)
                fh_store(call, state_of(call, wanted.state, number), found.state);
            to_x = to_x ? fh_materialise(call, FH_OF(ADD, to_x, found.x)) : found.x;
        }
        given.out = to_x;
    }
    fh_store(call, wanted.x, given.out);
    return 0;
}

static int find_initial_states(struct fh_list hx, struct network *own)
{
    if (hx.size == 0)
        return 0;
    FH_TRY(check_count(hx, 2));
    own->hidden = hx.items[0];
    own->state = hx.items[1];
    return 0;
}

#define SAVED_OUT(name) FH_OPTIONAL_LIST(name, FH_WRITE)

FH_OPERATOR(aclnnLSTM, ("aclnn_lstm.h", FH_FLT), FH_IN(input), FH_LIST_IN(params),
            FH_OPTIONAL_LIST(hxOptional, FH_READ), FH_OPTIONAL_IN(batchSizesOptional),
            FH_PLAIN(bool, hasBiases), FH_PLAIN(int64_t, numLayers), FH_PLAIN(double, dropout),
            FH_PLAIN(bool, train), FH_PLAIN(bool, bidirectional), FH_PLAIN(bool, batchFirst),
            FH_OUT(output), FH_OUT(hy), FH_OUT(cy), SAVED_OUT(iOut), SAVED_OUT(jOut),
            SAVED_OUT(fOut), SAVED_OUT(oOut), SAVED_OUT(hOut), SAVED_OUT(cOut), SAVED_OUT(tanhCOut))
{
    struct network own = {FH_LSTM,    input,     .batch_sizes = batchSizesOptional,
                          params,     hasBiases, bidirectional,
                          batchFirst, numLayers, {iOut, fOut, jOut, oOut, cOut, tanhCOut, hOut}};
    FH_TRY(find_initial_states(hxOptional, &own));
    return run_forward(call, &own, dropout, train, output, hy, cy);
}

/* It computes every gradient, whatever `outputMaskOptional` says. */
FH_OPERATOR(aclnnLstmBackward, ("aclnn_lstm_backward.h", FH_FLT), FH_IN(input),
            FH_OPTIONAL_LIST(hxOptional, FH_READ), FH_LIST_IN(params), FH_OPTIONAL_IN(dyOptional),
            FH_OPTIONAL_IN(dhOptional), FH_OPTIONAL_IN(dcOptional), FH_LIST_IN(i), FH_LIST_IN(j),
            FH_LIST_IN(f), FH_LIST_IN(o), FH_LIST_IN(h), FH_LIST_IN(c), FH_LIST_IN(tanhc),
            FH_OPTIONAL_IN(batchSizesOptional), FH_PLAIN(bool, hasBiases),
            FH_PLAIN(int64_t, numLayers), FH_PLAIN(double, dropout), FH_PLAIN(bool, train),
            FH_PLAIN(bool, bidirectional), FH_PLAIN(bool, batchFirst),
            FH_ARRAY(outputMaskOptional, aclBoolArray, fh_bool_arrays, FH_OPTIONAL), FH_OUT(dxOut),
            FH_OUT(dhPrevOut), FH_OUT(dcPrevOut), FH_LIST_OUT(dparamsOut))
{
    (void)dropout, (void)train, (void)outputMaskOptional;
    struct network own = {FH_LSTM,    input,     .batch_sizes = batchSizesOptional,
                          params,     hasBiases, bidirectional,
                          batchFirst, numLayers, {i, f, j, o, c, tanhc, h}};
    FH_TRY(find_initial_states(hxOptional, &own));
    return run_backward(
        call, &own, (struct fh_recurrence_gradients){dyOptional, dhOptional, .state = dcOptional},
        (struct fh_recurrence_gradients){.hidden = dhPrevOut, dcPrevOut, dxOut}, dparamsOut);
}

FH_OPERATOR(aclnnGRU, ("aclnn_gru.h", FH_FLT), FH_IN(input), FH_LIST_IN(params),
            FH_OPTIONAL_IN(hxOptional), FH_OPTIONAL_IN(batchSizesOptional),
            FH_PLAIN(bool, hasBiases), FH_PLAIN(int64_t, numLayers), FH_PLAIN(double, dropout),
            FH_PLAIN(bool, train), FH_PLAIN(bool, bidirectional), FH_PLAIN(bool, batchFirst),
            FH_OUT(output), FH_OUT(hy), SAVED_OUT(rOut), SAVED_OUT(zOut), SAVED_OUT(nOut),
            SAVED_OUT(hnOut), SAVED_OUT(hOut))
{
    struct network own = {FH_GRU,        input,
                          hxOptional,    .batch_sizes = batchSizesOptional,
                          params,        hasBiases,
                          bidirectional, batchFirst,
                          numLayers,     {rOut, zOut, nOut, hnOut, [FH_HIDDEN_STATE] = hOut}};
    return run_forward(call, &own, dropout, train, output, hy, NULL);
}

FH_OPERATOR(aclnnGRUBackward, ("aclnn_gru_backward.h", FH_FLT), FH_IN(input), FH_LIST_IN(params),
            FH_OPTIONAL_IN(hxOptional), FH_OPTIONAL_IN(dyOptional), FH_OPTIONAL_IN(dhOptional),
            FH_LIST_IN(r), FH_LIST_IN(z), FH_LIST_IN(n), FH_LIST_IN(hn), FH_LIST_IN(h),
            FH_OPTIONAL_IN(batchSizesOptional), FH_PLAIN(bool, hasBiases),
            FH_PLAIN(int64_t, numLayers), FH_PLAIN(bool, bidirectional), FH_PLAIN(bool, batchFirst),
            FH_OUT(dxOut), FH_OUT(dhPrevOut), FH_LIST_OUT(dparamsOut))
{
    struct network own = {FH_GRU,        input,
                          hxOptional,    .batch_sizes = batchSizesOptional,
                          params,        hasBiases,
                          bidirectional, batchFirst,
                          numLayers,     {r, z, n, hn, [FH_HIDDEN_STATE] = h}};
    return run_backward(
        call, &own, (struct fh_recurrence_gradients){dyOptional, .hidden = dhOptional},
        (struct fh_recurrence_gradients){.hidden = dhPrevOut, .x = dxOut}, dparamsOut);
}
