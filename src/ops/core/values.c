#include "ops/core/values.h"

#include <stdlib.h>

#include "base/integers.h"
#include "ops/core/checks.h"

static void set_shape(struct fh_call *call, struct fh_view *view, int rank, const int64_t *dims)
{
    view->rank = rank;
    memcpy(view->dims, dims, (size_t)rank * sizeof *dims);
    if (call->status == 0)
        fh_succeeds(call, fh_check_size(view));
}

fh_value fh_defer(struct fh_call *call, const struct fh_lazy *lazy, size_t bytes, aclDataType dtype,
                  const struct fh_view *shape)
{
    struct fh_value_data *result = fh_new_value(call, "a result", FH_FROM_LAZY, dtype);
    struct fh_lazy *kept = fh_call_memory(call, bytes);
    if (!kept)
        return &call->spare;
    result->lazy = memcpy(kept, lazy, bytes);
    /* Its size is checked if it gets memory. An output may be narrower. */
    result->view.rank = shape->rank;
    memcpy(result->view.dims, shape->dims, sizeof shape->dims);
    for (int axis = 0; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(result->view.count, shape->dims[axis], &result->view.count))
            result->view.count = INT64_MAX;
    return result;
}

fh_value fh_temporary(struct fh_call *call, aclDataType dtype, int rank, const int64_t *dims)
{
    struct fh_value_data *result = fh_new_value(call, "workspace", FH_FROM_WORKSPACE, dtype);
    struct fh_view *view = &result->view;
    set_shape(call, view, rank, dims);
    if (call->status != 0)
        return &call->spare;
    result->version = call->temporaries++;
    fh_make_dense(view);
    return result;
}

fh_value fh_host_vector(struct fh_call *call, const char *name, aclDataType dtype, int64_t count,
                        const void *elements)
{
    struct fh_plan *plan = call->plan;
    struct fh_value_data *result = fh_new_value(call, name, FH_FROM_CONSTANTS, dtype);
    result->view.strides[0] = 1;
    set_shape(call, &result->view, 1, &count);
    if (call->status != 0 || count == 0)
        return result;
    int64_t start = fh_round_up(plan->constant_bytes, FH_MAX_WIDTH),
            bytes = result->view.span_bytes;
    char *constants = realloc(plan->constants, (size_t)(start + bytes));
    if (!constants) {
        fh_succeeds(call, FH_FAIL(ACLNN_ERR_INNER_CREATE_EXECUTOR,
                                  "there is no host memory for a copy of %s", name));
        return &call->spare;
    }
    memcpy(constants + start, elements, (size_t)bytes);
    plan->constants = constants;
    plan->constant_bytes = start + bytes;
    result->view.offset = start / result->view.width;
    return result;
}

fh_value fh_materialise(struct fh_call *call, fh_value value)
{
    if (value->source != FH_FROM_LAZY)
        return value;
    struct fh_lazy *lazy = value->lazy;
    if (!lazy->materialised) {
        lazy->materialised =
            fh_temporary(call, value->view.dtype, value->view.rank, value->view.dims);
        if (call->status == 0)
            lazy->add_steps(call, lazy, lazy->materialised);
    }
    return lazy->materialised;
}

struct fh_value_data *fh_derive(struct fh_call *call, fh_value value)
{
    value = fh_materialise(call, value);
    struct fh_value_data *result = fh_call_memory(call, sizeof *result);
    if (!result)
        result = &call->spare;
    *result = *value;
    return result;
}

fh_value fh_broadcast(struct fh_call *call, fh_value value, int rank, const int64_t *dims)
{
    struct fh_value_data *result = fh_derive(call, value);
    struct fh_view own = result->view;
    fh_broadcast_view(&result->view, &own, rank, dims);
    set_shape(call, &result->view, rank, dims);
    return result;
}

fh_value fh_slice(struct fh_call *call, fh_value value, int axis, int64_t start, int64_t length)
{
    struct fh_value_data *result = fh_derive(call, value);
    FH_ASSERT(call->status != 0 || (start >= 0 && start + length <= result->view.dims[axis]));
    result->view.dims[axis] = length;
    fh_remeasure(&result->view);
    if (result->view.count > 0)
        result->view.offset += start * result->view.strides[axis];
    return result;
}

fh_value fh_as_one_element(struct fh_call *call, fh_value value)
{
    if (value->view.count != 1 || value->view.rank == 0)
        return value;
    struct fh_value_data *result = fh_derive(call, value);
    result->view.rank = 0;
    return result;
}

fh_value fh_with_an_axis(struct fh_call *call, fh_value value)
{
    return value->view.rank == 0 ? fh_with_axis_at(call, value, 0) : value;
}

fh_value fh_with_axis_at(struct fh_call *call, fh_value value, int axis)
{
    struct fh_value_data *result = fh_derive(call, value);
    if (call->status == 0)
        fh_insert_axis(&result->view, axis);
    return result;
}

fh_value fh_with_rank(struct fh_call *call, fh_value value, int rank)
{
    for (int added = value->view.rank; added < rank; added++)
        value = fh_with_axis_at(call, value, 0);
    return value;
}

fh_value fh_without_axis(struct fh_call *call, fh_value value, int axis)
{
    struct fh_value_data *result = fh_derive(call, value);
    struct fh_view *view = &result->view;
    if (call->status != 0)
        return result;
    FH_ASSERT(axis < view->rank && view->dims[axis] == 1);
    for (view->rank--; axis < view->rank; axis++) {
        view->dims[axis] = view->dims[axis + 1];
        view->strides[axis] = view->strides[axis + 1];
    }
    return result;
}

struct fh_step *fh_begin_step(struct fh_call *call, enum fh_step_kind kind)
{
    struct fh_step *step = &call->step;
    step->call = call->name;
    step->kind = kind;
    step->scratch_bytes = 0;
    step->operand_count = 0;
    return step;
}

int fh_add_operand(struct fh_step *step, fh_value value, unsigned access)
{
    struct fh_call *call = (struct fh_call *)((char *)step - offsetof(struct fh_call, step));
    const size_t bytes = sizeof *step->operands;
    if (call->status != 0)
        return 0;
    FH_ASSERT(value->source != FH_FROM_LAZY);
    step->operands = fh_expect_memory(
        call, fh_arena_extend(&call->executor->arena, (size_t)step->operand_count * bytes, bytes));
    if (!step->operands)
        return 0;
    struct fh_operand *operand = &step->operands[step->operand_count];
    operand->name = value->name;
    operand->access = access;
    operand->source = access ? value->source : FH_FROM_NOWHERE;
    operand->version = value->version;
    operand->view = value->view;
    return step->operand_count++;
}

void fh_add_operands(struct fh_step *step, struct fh_list values, unsigned access)
{
    static const struct fh_value_data absent = {.name = "absent"};
    for (const fh_value *value = values.items; value < values.items + values.size; value++)
        fh_add_operand(step, *value ? *value : &absent, *value ? access : 0);
}

void fh_end_step(struct fh_call *call, struct fh_step *step)
{
    struct fh_plan *plan = call->plan;
    if (call->status != 0 || fh_step_count(step) == 0 ||
        (plan->step_count == call->executor->most_steps &&
         !fh_succeeds(call, fh_grow_steps(call->executor))))
        return;
    plan->steps[plan->step_count++] = *step;
}

void fh_end_coarse_step(struct fh_call *call, struct fh_step *step, fh_decomposition decompose)
{
    if (call->status != 0)
        return;
    if (fh_step_count(step) > 0 && !call->config->decomposes &&
        call->config->backend->takes_whole(step)) {
        fh_end_step(call, step);
        return;
    }
    const struct fh_step whole = *step; /* the decomposition builds its steps in the same place */
    fh_value *values = fh_call_memory(call, (size_t)whole.operand_count * sizeof(fh_value));
    for (int i = 0; values && i < whole.operand_count; i++) {
        const struct fh_operand *operand = &whole.operands[i];
        struct fh_value_data *value =
            fh_new_value(call, operand->name, operand->source, operand->view.dtype);
        value->version = operand->version;
        value->view = operand->view;
        values[i] = operand->access ? value : NULL;
    }
    if (call->status == 0)
        decompose(call, &whole, values);
}

fh_value fh_as_written(struct fh_call *call, fh_value out)
{
    if (out->source < 0)
        return out;
    struct fh_value_data *written = fh_derive(call, out);
    written->version = call->plan->step_count;
    return written;
}
