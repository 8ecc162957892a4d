#include "ops/planners.h"
#include "ops/selections.h"

static void add_gather(struct fh_call *call, const struct fh_selection *selection,
                       const struct fh_operand *out, const struct fh_operand *source,
                       const struct fh_operand *index)
{
    struct fh_plan *step = fh_add_step(call, FH_STEP_GATHER);
    step->selection = *selection;
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, source, FH_READ | FH_INDEXED);
    fh_add_operand(step, index, FH_READ);
}

int fh_plan_take(struct fh_call *call)
{
    const struct fh_operand *self = call->given[0].tensor, *index = call->given[1].tensor;
    FH_TRY(fh_check_kept_dtype(call));
    FH_TRY(fh_check_index_dtype(call, index));
    FH_TRY(fh_check_same_shape(call->out, index));
    if (self->view.count == 0 && index->view.count > 0)
        return FH_REFUSE("index has %" PRId64 " elements; it must be empty, since self is",
                         index->view.count);
    struct fh_selection selection = {.index_count = 1,
                                     .index_end = index->view.rank,
                                     .allows_negative = true,
                                     .indexed_axes = {-1}};
    memset(selection.own_axes, -1, sizeof selection.own_axes);
    add_gather(call, &selection, call->out, self, index);
    return 0;
}

int fh_plan_gather(struct fh_call *call)
{
    struct fh_operand self = fh_with_an_axis(call->given[0].tensor),
                      index = fh_with_an_axis(call->given[2].tensor),
                      out = fh_with_an_axis(call->out);
    struct fh_selection selection;
    struct fh_view dense;
    int axis;
    FH_TRY(fh_check_kept_dtype(call));
    FH_TRY(fh_find_axis("dim", call->given[1].number.integer, self.view.rank, &axis));
    FH_TRY(fh_select_elements(call, &self, axis, &index, &selection, &dense));
    FH_TRY(fh_check_same_shape(call->out, call->given[2].tensor));
    add_gather(call, &selection, &out, &self, &index);
    return 0;
}

static int gather_slices(struct fh_call *call, int64_t dim, const struct fh_operand *index,
                         const struct fh_operand *out)
{
    struct fh_operand self = fh_with_an_axis(call->given[0].tensor);
    struct fh_selection selection;
    struct fh_view dense;
    int axis;
    FH_TRY(fh_check_kept_dtype(call));
    FH_TRY(fh_find_axis("dim", dim, self.view.rank, &axis));
    FH_TRY(fh_select_slices(call, &self, axis, index, &selection, &dense));
    FH_TRY(fh_check_shape(out, dense.rank, dense.dims));
    add_gather(call, &selection, out, &self, index);
    return 0;
}

int fh_plan_gather_slices(struct fh_call *call)
{
    return gather_slices(call, call->given[1].number.integer, call->given[2].tensor, call->out);
}

int fh_plan_index_select(struct fh_call *call)
{
    struct fh_operand index = fh_with_an_axis(call->given[2].tensor);
    struct fh_operand out =
        call->given[0].tensor->view.rank == 0 ? fh_with_an_axis(call->out) : *call->out;
    FH_TRY(fh_check_rank(&index, 0, 1));
    return gather_slices(call, call->given[1].number.integer, &index, &out);
}

int fh_plan_embedding(struct fh_call *call)
{
    FH_TRY(fh_check_rank(call->given[0].tensor, 2, 2));
    return gather_slices(call, 0, call->given[1].tensor, call->out);
}
