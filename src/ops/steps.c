#include "ops/steps.h"

struct fh_plan *fh_add_fill(struct fh_call *call, const struct fh_operand *out,
                            struct fh_scalar value)
{
    struct fh_plan *step = fh_add_step(call, FH_STEP_FILL);
    fh_add_operand(step, out, FH_WRITE);
    step->value = fh_convert_scalar(&value, out->view.dtype);
    return step;
}

struct fh_plan *fh_add_copy(struct fh_call *call, const struct fh_operand *out,
                            const struct fh_operand *from, aclDataType dtype)
{
    struct fh_plan *step = fh_add_formula(call, out, FH_IDENTITY, dtype);
    fh_add_input(step, from, FH_READ);
    if (from->view.dtype == dtype && out->view.dtype == dtype)
        step->kind = FH_STEP_COPY;
    return step;
}

struct fh_plan *fh_add_formula(struct fh_call *call, const struct fh_operand *out,
                               enum fh_formula formula, aclDataType dtype)
{
    struct fh_plan *step = fh_add_step(call, FH_STEP_FORMULA);
    fh_add_operand(step, out, FH_WRITE);
    step->elementwise.formula = formula;
    step->elementwise.dtype = dtype;
    step->elementwise.input_count = step->elementwise.second_output = 0;
    return step;
}

static struct fh_formula_input *next_input(struct fh_plan *step)
{
    return &step->elementwise.inputs[step->elementwise.input_count++];
}

void fh_add_input(struct fh_plan *step, const struct fh_operand *tensor, unsigned access)
{
    *next_input(step) = (struct fh_formula_input){step->operand_count, .dtype = tensor->view.dtype};
    fh_add_operand(step, tensor, access ? access | FH_MAY_BE_OUTPUT : 0);
}

void fh_add_constant(struct fh_plan *step, struct fh_scalar value, bool is_rounded)
{
    aclDataType dtype = step->elementwise.dtype;
    if (!is_rounded && fh_dtype_in(dtype, FH_FLT))
        dtype = ACL_FLOAT;
    *next_input(step) =
        (struct fh_formula_input){0, dtype, .constant = fh_convert_scalar(&value, dtype)};
}

void fh_add_given(struct fh_plan *step, const struct fh_given *given, bool is_rounded)
{
    if (given->tensor)
        fh_add_input(step, given->tensor, FH_READ);
    else
        fh_add_constant(step, *given->scalar, is_rounded);
}

struct fh_view *fh_add_counter(struct fh_plan *step, aclDataType dtype)
{
    const struct fh_view *out = fh_plan_output(step);
    struct fh_operand counter = {
        "a counter", 0, FH_FROM_NOWHERE, {NULL, dtype, .width = 1, .rank = out->rank}};
    memcpy(counter.view.dims, out->dims, sizeof out->dims);
    fh_add_input(step, &counter, 0);
    return &step->operands[step->operand_count - 1].view;
}
