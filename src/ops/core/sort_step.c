#include "ops/core/sort_step.h"

void fh_store_sorted(struct fh_call *call, struct fh_sorted out, fh_value input, int axis,
                     bool descends)
{
    input = fh_in_memory(call, input);
    struct fh_step *step = fh_begin_step(call, FH_STEP_SORT);
    step->sorting.descends = descends;
    step->axes = 1U << axis;
    fh_add_operand(step, out.positions, FH_WRITE);
    fh_add_operand(step, input, FH_READ);
    if (out.values)
        fh_add_operand(step, out.values, FH_WRITE);
    fh_end_step(call, step);
}

struct fh_sorted fh_sort(struct fh_call *call, fh_value input, int axis, bool descends,
                         int64_t kept)
{
    struct fh_view shape = input->view;
    shape.dims[axis] = kept;
    struct fh_sorted sorted = {.values = fh_temporary(call, shape.dtype, shape.rank, shape.dims)};
    sorted.positions = fh_temporary(call, ACL_INT64, shape.rank, shape.dims);
    fh_store_sorted(call, sorted, input, axis, descends);
    return sorted;
}
