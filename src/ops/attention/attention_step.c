#include "ops/attention/attention_step.h"

static fh_value with_plain_rows(struct fh_call *call, fh_value value)
{
    if (!value)
        return NULL;
    value = fh_in_memory(call, value);
    const struct fh_view *view = &value->view;
    if (view->dims[FH_COLUMN_AXIS] <= 1 || view->strides[FH_COLUMN_AXIS] == 1)
        return value;
    for (int axis = 0; axis < FH_COLUMN_AXIS; axis++)
        if (view->strides[axis] == 0 && view->dims[axis] > 1)
            value = fh_slice(call, value, axis, 0, 1);
    return fh_store(call, fh_temporary(call, view->dtype, view->rank, value->view.dims), value);
}

void fh_store_attention(struct fh_call *call, fh_value out, struct fh_attention_values values,
                        struct fh_attention attention)
{
    fh_value inputs[] = {values.query, values.key, values.value, values.bias, values.mask};
    for (size_t i = 0; i < FH_COUNT_OF(inputs); i++)
        inputs[i] = with_plain_rows(call, inputs[i]);
    struct fh_step *step = fh_begin_step(call, FH_STEP_ATTENTION);
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, inputs[0], FH_READ);
    fh_add_operand(step, inputs[1], FH_READ | FH_PARTLY_USED);
    fh_add_operand(step, inputs[2], FH_READ | FH_PARTLY_USED);
    attention.bias =
        fh_add_optional_operand(step, inputs[3], FH_READ | FH_PARTLY_USED | FH_SELECTOR);
    attention.mask =
        fh_add_optional_operand(step, inputs[4], FH_READ | FH_PARTLY_USED | FH_SELECTOR);
    attention.row_max = fh_add_optional_operand(step, values.row_max, FH_WRITE);
    attention.sum = fh_add_optional_operand(step, values.sum, FH_WRITE);
    step->attention = attention;
    fh_end_step(call, step);
}
