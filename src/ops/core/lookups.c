#include "ops/core/lookups.h"

#include "ops/core/reshape.h"
#include "ops/core/scalars.h"

static struct fh_selection selection_along(int rank, int axis)
{
    struct fh_selection selection = {.index_count = 1, .index_end = rank, .indexed_axes = {axis}};
    for (int i = 0; i < rank; i++)
        selection.own_axes[i] = i == axis ? -1 : i;
    return selection;
}

fh_value fh_take_along(struct fh_call *call, fh_value source, int axis, fh_value index)
{
    struct fh_selection selection = selection_along(index->view.rank, axis);
    return fh_gather(call, &selection, &index->view, source, &index);
}

fh_value fh_take_rows(struct fh_call *call, fh_value source, fh_value index)
{
    struct fh_view shape = index->view;
    struct fh_selection selection = {.index_count = 1, .index_end = shape.rank};
    for (int axis = 0; axis < shape.rank; axis++)
        selection.own_axes[axis] = -1;
    for (int axis = 1; axis < source->view.rank; axis++) {
        selection.own_axes[shape.rank] = axis;
        shape.dims[shape.rank++] = source->view.dims[axis];
    }
    return fh_gather(call, &selection, &shape, source, &index);
}

void fh_store_along(struct fh_call *call, fh_value out, fh_value start, int axis, fh_value index,
                    enum fh_combination combination, fh_value values)
{
    struct fh_selection selection = selection_along(index->view.rank, axis);
    if (fh_is_scalar(start))
        start = fh_broadcast(call, fh_in_memory(call, fh_scalar_as(call, start, out->view.dtype)),
                             out->view.rank, out->view.dims);
    if (fh_is_scalar(values))
        values = fh_scalar_as(call, values, out->view.dtype);
    fh_store_scattered(call, out, start, &selection, combination,
                       fh_broadcast(call, values, index->view.rank, index->view.dims), &index);
}

/* A binary search of all at once, for the last element that is before each. */
fh_value fh_count_before(struct fh_call *call, aclDataType dtype, fh_value sorted, fh_value sought,
                         bool counts_equals)
{
    int axis = sorted->view.rank - 1;
    int64_t length = sorted->view.dims[axis];
    aclDataType index = length < INT32_MAX / 2 ? ACL_INT32 : ACL_INT64;
    fh_value last = fh_store(call, fh_temporary(call, index, axis + 1, sought->view.dims),
                             fh_integer(call, -1));
    for (int bit = 62; bit >= 0 && call->status == 0; bit--) {
        if (length >> bit == 0)
            continue;
        fh_value probe =
            fh_map(call, FH_MINIMUM, index,
                   fh_map(call, FH_ADD, index, last, fh_integer(call, INT64_C(1) << bit)),
                   fh_integer(call, length - 1));
        fh_value is_before = fh_map(call, counts_equals ? FH_LE : FH_LT, dtype,
                                    fh_take_along(call, sorted, axis, probe), sought);
        fh_store(call, last, fh_map(call, FH_SELECT, index, is_before, probe, last));
    }
    if (fh_dtype_in(dtype, FH_INEXACT))
        last = fh_map(call, FH_SELECT, index, fh_map(call, FH_EQ, dtype, sought, sought), last,
                      fh_integer(call, length - 1));
    return fh_map(call, FH_ADD, ACL_INT64, last, fh_integer(call, 1));
}

void fh_require_none(struct fh_call *call, fh_value faults, const char *what)
{
    fh_value total = fh_in_memory(call, fh_reduce(call, FH_SUM, ACL_INT64, faults, ~0U));
    struct fh_step *step = fh_begin_step(call, FH_STEP_ASSERT);
    step->assertion = what;
    fh_add_operand(step, total, FH_READ);
    fh_end_step(call, step);
}
