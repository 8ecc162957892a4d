/* Reductions and scans. The variant is the reducer. */
#include "ops/planners.h"
#include "ops/promotion.h"
#include "ops/steps.h"

static const unsigned EVERY_AXIS = ~0U;

/* Checks the output's shape, and gives it the input's rank. */
static int shape_output(const struct fh_call *call, unsigned axes, bool keeps,
                        struct fh_operand *out)
{
    const struct fh_view *self = &call->given[0].tensor->view, *given = &call->out->view;
    int64_t dims[FH_MAX_RANK];
    int rank = 0;
    *out = *call->out;
    out->view.rank = self->rank;
    for (int axis = 0; axis < self->rank; axis++) {
        bool is_reduced = axes & 1U << axis;
        out->view.dims[axis] = is_reduced ? 1 : self->dims[axis];
        out->view.strides[axis] = is_reduced ? 0 : given->strides[rank];
        if (keeps || !is_reduced)
            dims[rank++] = out->view.dims[axis];
    }
    /* The vendor's pages give a whole tensor's result the shape [1]. */
    return rank == 0 && given->rank == 1 && given->count == 1
               ? 0
               : fh_check_shape(call->out, rank, dims);
}

static int reduce_nothing(struct fh_call *call, struct fh_reduction reduction)
{
    const struct fh_view *self = &call->given[0].tensor->view;
    enum fh_reducer reducer = reduction.reducer;
    bool is_logical = call->op->plan == fh_plan_logical;
    if (reducer != FH_SUM && reducer != FH_PRODUCT && reducer != FH_MEAN && !is_logical)
        return FH_REFUSE("self has shape %s; an empty axis has no greatest or least element",
                         fh_list_text(self->dims, self->rank).chars);
    double value = reducer == FH_MEAN                           ? NAN
                   : reducer == FH_PRODUCT || reducer == FH_MIN ? 1.0
                                                                : 0.0;
    fh_add_fill(call, call->out,
                fh_double_scalar(
                    reducer == FH_MEAN && !fh_dtype_in(reduction.dtype, FH_INEXACT) ? 0 : value));
    return 0;
}

static int reduce(struct fh_call *call, unsigned axes, bool keeps, aclDataType dtype)
{
    const struct fh_operand *self = call->given[0].tensor;
    struct fh_reduction reduction = {(enum fh_reducer)call->op->variant, dtype};
    struct fh_operand out;
    FH_TRY(shape_output(call, axes, keeps, &out));
    if (self->view.count == 0 && fh_dtype_in(out.view.dtype, FH_CPLX))
        return FH_REFUSE("out has dtype %s; an empty input may not have a complex result",
                         fh_dtype_text(out.view.dtype).chars);
    for (int axis = 0; axis < self->view.rank; axis++)
        if (axes & 1U << axis && self->view.dims[axis] == 0)
            return reduce_nothing(call, reduction);
    struct fh_plan *step = fh_add_step(call, FH_STEP_REDUCE);
    step->reduction = reduction;
    step->axes = axes;
    fh_add_operand(step, &out, FH_WRITE);
    fh_add_operand(step, self, FH_READ);
    return 0;
}

/* From the parameters after `self`, which are an array and a bool, an axis and a bool, or neither.
 */
static int reduce_as_given(struct fh_call *call, aclDataType dtype)
{
    const struct fh_given *dims = &call->given[1];
    int rank = call->given[0].tensor->view.rank, axis;
    unsigned axes = EVERY_AXIS;
    if (call->op->parameter_count <= 3)
        return reduce(call, axes, false, dtype);
    if (call->op->parameters[1].kind != FH_ARRAY) {
        FH_TRY(fh_find_axis(dims->name, dims->number.integer, rank, &axis));
        axes = 1U << axis;
    } else if (dims->size > 0) {
        FH_TRY(fh_find_axes(dims, rank, &axes));
    }
    return reduce(call, axes, call->given[2].number.integer, dtype);
}

/* For an operator whose last parameters are the dtype and the output. */
static int check_named_result(const struct fh_call *call)
{
    FH_TRY(fh_check_listed(call, call->given[0].tensor));
    FH_TRY(fh_check_listed(call, call->out));
    return fh_check_named_dtype(call->out, &call->given[call->op->parameter_count - 2]);
}

int fh_plan_total(struct fh_call *call)
{
    FH_TRY(check_named_result(call));
    return reduce_as_given(call, call->out->view.dtype);
}

int fh_plan_mean(struct fh_call *call)
{
    aclDataType dtype = (aclDataType)call->given[3].number.integer;
    FH_TRY(fh_check_listed(call, call->given[0].tensor));
    FH_TRY(fh_check_dtype(call, "dtype", dtype, call->op->dtypes, ""));
    FH_TRY(fh_check_result(call, dtype));
    return reduce_as_given(call, dtype);
}

int fh_plan_extreme(struct fh_call *call)
{
    const struct fh_operand *self = call->given[0].tensor;
    bool has_axes = call->op->parameter_count > 2;
    FH_TRY(has_axes ? fh_check_kept_dtype(call) : fh_check_listed(call, self));
    FH_TRY(fh_check_result(call, self->view.dtype));
    return reduce_as_given(call, self->view.dtype);
}

int fh_plan_position(struct fh_call *call)
{
    const struct fh_operand *self = call->given[0].tensor;
    int axis;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_result(call, ACL_INT64));
    FH_TRY(fh_find_axis("dim", call->given[1].number.integer, self->view.rank, &axis));
    if (call->out->view.dtype == ACL_INT32 && self->view.dims[axis] > INT32_MAX)
        return FH_REFUSE("out has dtype ACL_INT32, which cannot count to %" PRId64,
                         self->view.dims[axis]);
    return reduce_as_given(call, self->view.dtype);
}

/* PyTorch takes no axes to mean none, and the vendor's other reductions to mean all. */
int fh_plan_logical(struct fh_call *call)
{
    const struct fh_operand *self = call->given[0].tensor;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_result(call, ACL_BOOL));
    if (call->given[1].size == 0 && fh_same_shape(&self->view, &call->out->view))
        return reduce(call, 0, true, ACL_BOOL);
    return reduce_as_given(call, ACL_BOOL);
}

int fh_plan_cumsum(struct fh_call *call)
{
    const struct fh_operand *self = call->given[0].tensor;
    int axis;
    FH_TRY(check_named_result(call));
    FH_TRY(fh_find_axis("dim", call->given[1].number.integer, self->view.rank, &axis));
    FH_TRY(fh_check_same_shape(call->out, self));
    struct fh_plan *step = fh_add_step(call, FH_STEP_SCAN);
    step->reduction = (struct fh_reduction){FH_SUM, call->out->view.dtype};
    step->axes = 1U << axis;
    fh_add_operand(step, call->out, FH_WRITE);
    fh_add_operand(step, self, FH_READ | FH_MAY_BE_OUTPUT);
    return 0;
}
