#include "base/integers.h"
#include "ops/planners.h"
#include "ops/promotion.h"
#include "ops/steps.h"

FH_HOT_PATH int fh_plan_fill(struct fh_call *call)
{
    const struct fh_given *value = &call->given[1];
    FH_TRY(fh_check_listed(call, call->out));
    FH_TRY(fh_check_dtype(call, value->name, value->scalar->dtype, FH_COMMON, ""));
    struct fh_plan *step = fh_add_step(call, FH_STEP_FILL);
    fh_add_operand(step, call->out, FH_WRITE);
    step->value = fh_convert_fill_value(value->name, value->scalar, call->out->view.dtype);
    call->may_overlap_itself = true;
    return 0;
}

int fh_plan_fill_tensor(struct fh_call *call)
{
    struct fh_operand out = *call->out, value = *call->given[1].tensor;
    FH_TRY(fh_check_listed(call, &out));
    FH_TRY(fh_check_listed(call, &value));
    if (value.view.rank > 1 || value.view.count != 1)
        return FH_REFUSE("value has shape %s; it must have [] or [1]",
                         fh_list_text(value.view.dims, value.view.rank).chars);
    value.view.rank = 0;
    for (int axis = 0; axis < out.view.rank; axis++)
        if (out.view.strides[axis] == 0)
            out.view.dims[axis] = fh_min(out.view.dims[axis], 1);
    fh_remeasure(&out.view);
    fh_add_input(fh_add_formula(call, &out, FH_IDENTITY, out.view.dtype), &value, FH_READ);
    call->may_overlap_itself = true;
    return 0;
}

static int fill_with(struct fh_call *call, int value)
{
    FH_TRY(fh_check_listed(call, call->out));
    fh_add_fill(call, call->out, fh_integer_scalar(value));
    call->may_overlap_itself = true;
    return 0;
}

int fh_plan_zero(struct fh_call *call)
{
    return fill_with(call, 0);
}

int fh_plan_one(struct fh_call *call)
{
    return fill_with(call, 1);
}

int fh_plan_masked_fill(struct fh_call *call)
{
    const struct fh_operand *self = call->out, *mask = call->given[1].tensor;
    const struct fh_given *value = &call->given[2];
    aclDataType dtype = self->view.dtype,
                given = value->tensor ? value->tensor->view.dtype : value->scalar->dtype;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, mask->name, mask->view.dtype, FH_BOOL, ""));
    FH_TRY(fh_check_dtype(call, value->name, given, FH_COMMON, ""));
    FH_TRY(fh_check_broadcasts_to(mask, self->name, self->view.rank, self->view.dims));
    if (value->tensor) {
        FH_TRY(fh_check_convertible(value->name, given, self->name, dtype));
        FH_TRY(fh_check_broadcasts_to(value->tensor, self->name, self->view.rank, self->view.dims));
    }

    struct fh_plan *step = fh_add_formula(call, self, FH_SELECT, dtype);
    fh_add_input(step, mask, FH_READ);
    if (value->tensor)
        fh_add_input(step, value->tensor, FH_READ | FH_PARTLY_USED);
    else
        fh_add_constant(
            step,
            (struct fh_scalar){dtype, fh_convert_fill_value(value->name, value->scalar, dtype)},
            true);
    fh_add_input(step, self, FH_READ | FH_PARTLY_USED);
    return 0;
}

/* Diagonals of `length` elements, the first from row `row`, each `spacing` rows after the last. */
static void fill_diagonals(struct fh_call *call, struct fh_scalar value, int64_t row, int64_t count,
                           int64_t spacing, int64_t length)
{
    const struct fh_view *whole = &call->out->view;
    struct fh_view *part = &fh_add_fill(call, call->out, value)->operands[0].view;
    part->rank = 2;
    part->dims[0] = count;
    part->dims[1] = length;
    part->strides[0] = count > 1 && length > 0 ? spacing * whole->strides[0] : 0;
    part->strides[1] = 0;
    for (int axis = 0; length > 1 && axis < whole->rank; axis++)
        part->strides[1] += whole->strides[axis];
    part->offset += count > 0 && length > 0 ? row * whole->strides[0] : 0;
    fh_remeasure(part);
}

int fh_plan_fill_diagonal(struct fh_call *call)
{
    const struct fh_view *self = &call->out->view;
    const struct fh_given *given = &call->given[1];
    FH_TRY(fh_check_listed(call, call->out));
    FH_TRY(fh_check_dtype(call, given->name, given->scalar->dtype, FH_REAL_OR_BOOL, ""));
    FH_TRY(fh_check_rank(call->out, 2, FH_MAX_RANK));
    for (int axis = 1; self->rank > 2 && axis < self->rank; axis++)
        if (self->dims[axis] != self->dims[0])
            return FH_REFUSE("selfRef has shape %s; above rank 2 all sizes must be equal",
                             fh_list_text(self->dims, self->rank).chars);

    struct fh_scalar value = {self->dtype,
                              fh_convert_fill_value(given->name, given->scalar, self->dtype)};
    int64_t rows = self->dims[0], columns = self->dims[1];
    int64_t blocks = call->given[2].number.integer && rows > columns ? rows / (columns + 1) : 0;
    FH_TRY(fh_reserve_steps(call->work, blocks > 0 ? 2 : 1));
    if (blocks > 0)
        fill_diagonals(call, value, 0, blocks, columns + 1, columns);
    int64_t done = blocks * columns + blocks;
    fill_diagonals(call, value, done, 1, 0, fh_min(rows - done, columns));
    call->may_overlap_itself = true;
    return 0;
}

int fh_plan_eye(struct fh_call *call)
{
    int64_t dims[] = {call->given[0].number.integer, call->given[1].number.integer};
    FH_TRY(fh_check_listed(call, call->out));
    for (int i = 0; i < 2; i++)
        FH_TRY(fh_check_choice(&call->given[i], 0, INT64_MAX, "0 or more"));
    FH_TRY(fh_check_shape(call->out, 2, dims));
    FH_TRY(fh_reserve_steps(call->work, 2));
    fh_add_fill(call, call->out, fh_integer_scalar(0));
    fill_diagonals(call, fh_integer_scalar(1), 0, 1, 0, fh_min(dims[0], dims[1]));
    return 0;
}
