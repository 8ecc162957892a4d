/* One step of an LSTM, after its products. A row holds the four gates one after another. */
#include "ops/core/expressions.h"

enum gate { INPUT, FORGET, CELL, OUTPUT, GATES };

static fh_value gate_of(struct fh_call *call, fh_value gates, enum gate gate)
{
    int64_t width = gates->view.dims[1] / GATES;
    return fh_slice(call, gates, 1, gate * width, width);
}

/* Each list has the dtype of `cell`, and its shape, that of the gates, or that of their bias. */
static int check_cell(struct fh_call *call, fh_value cell, struct fh_list states,
                      struct fh_list gates, struct fh_list biases)
{
    FH_TRY(fh_check_listed(call, cell));
    FH_TRY(fh_check_rank(cell, 2, 2));
    FH_TRY(
        fh_check_choice("the width of the cell", cell->view.dims[1], 0, INT32_MAX, "under 2^31"));
    const int64_t wide[] = {cell->view.dims[0], GATES * cell->view.dims[1]};
    const struct fh_list lists[] = {states, gates, biases};
    const int64_t *shapes[] = {cell->view.dims, wide, wide + 1};
    for (int kind = 0; kind < 3; kind++)
        for (int i = 0; i < lists[kind].size; i++) {
            FH_TRY(fh_check_dtype(call, lists[kind].items[i], FH_DTYPE(cell->view.dtype)));
            FH_TRY(fh_check_shape(lists[kind].items[i], kind == 2 ? 1 : 2, shapes[kind]));
        }
    return 0;
}

FH_OPERATOR(aclnnThnnFusedLstmCell, ("aclnn_thnn_fused_lstm_cell.h", FH_FLT), FH_IN(inputGates),
            FH_IN(hiddenGates), FH_IN(cx), FH_OPTIONAL_IN(inputBiasOptional),
            FH_OPTIONAL_IN(hiddenBiasOptional), FH_OUT(hyOut), FH_OUT(cyOut), FH_OUT(storageOut))
{
    const aclDataType dtype = ACL_FLOAT;
    struct fh_list biases = FH_VALUES(inputBiasOptional, hiddenBiasOptional);
    FH_TRY(check_cell(call, cx, FH_VALUES(hyOut, cyOut),
                      FH_VALUES(inputGates, hiddenGates, storageOut), biases));
    fh_value gates = fh_materialise(call, FH_OF(ADD, inputGates, hiddenGates));
    for (int i = 0; i < biases.size; i++)
        if (biases.items[i])
            fh_store(call, gates, FH_OF(ADD, gates, biases.items[i]));
    for (enum gate gate = 0; gate < GATES; gate++) {
        fh_value own = gate_of(call, gates, gate);
        fh_store(call, own, fh_map(call, gate == CELL ? FH_TANH : FH_SIGMOID, dtype, own));
    }
    fh_value cell = FH_OF(ADD, FH_OF(MUL, gate_of(call, gates, FORGET), cx),
                          FH_OF(MUL, gate_of(call, gates, INPUT), gate_of(call, gates, CELL)));
    fh_store(call, hyOut, FH_OF(MUL, gate_of(call, gates, OUTPUT), FH_OF(TANH, cell)));
    fh_store(call, cyOut, cell);
    fh_store(call, storageOut, gates);
    return 0;
}

FH_OPERATOR(aclnnThnnFusedLstmCellBackward, ("aclnn_thnn_fused_lstm_cell_backward.h", FH_FLT),
            FH_OPTIONAL_IN(gradHyOptional), FH_OPTIONAL_IN(gradCyOptional), FH_IN(cx), FH_IN(cy),
            FH_IN(storage), FH_PLAIN(bool, hasBias), FH_OUT(gradGatesOut), FH_OUT(gradCxOut),
            FH_OUT(gradBiasOut))
{
    (void)hasBias;
    const aclDataType dtype = ACL_FLOAT;
    FH_TRY(check_cell(call, cx, FH_VALUES(gradHyOptional, gradCyOptional, cy, gradCxOut),
                      FH_VALUES(storage, gradGatesOut), FH_VALUES(gradBiasOut)));
    fh_value to_hidden = gradHyOptional ? gradHyOptional : fh_zeros_like(call, cx),
             squashed = FH_OF(TANH, cy),
             to_cell = FH_OF(TANH_GRADIENT, FH_OF(MUL, to_hidden, gate_of(call, storage, OUTPUT)),
                             squashed);
    if (gradCyOptional)
        to_cell = FH_OF(ADD, to_cell, gradCyOptional);
    const fh_value to_gates[GATES] = {
        FH_OF(MUL, to_cell, gate_of(call, storage, CELL)), FH_OF(MUL, to_cell, cx),
        FH_OF(MUL, to_cell, gate_of(call, storage, INPUT)), FH_OF(MUL, to_hidden, squashed)};
    fh_value gradients = fh_temporary(call, dtype, 2, storage->view.dims);
    for (enum gate gate = 0; gate < GATES; gate++)
        fh_store(call, gate_of(call, gradients, gate),
                 fh_map(call, gate == CELL ? FH_TANH_GRADIENT : FH_SIGMOID_GRADIENT, dtype,
                        to_gates[gate], gate_of(call, storage, gate)));
    fh_store(call, gradCxOut, FH_OF(MUL, to_cell, gate_of(call, storage, FORGET)));
    fh_store(call, gradGatesOut, gradients);
    fh_store_summed(call, gradBiasOut, gradients);
    return 0;
}
