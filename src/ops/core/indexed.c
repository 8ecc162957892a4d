/* The builders of steps that select elements by indices or masks. */
#include "ops/core/builders.h"
#include "ops/core/scalars.h"
#include "plan/selection.h"

static enum fh_update update_for(const struct fh_view *target, enum fh_combination combination)
{
    static const enum fh_update sums[] = {
        [ACL_BOOL] = FH_ADD_BOOL,      [ACL_FLOAT16] = FH_ADD_F16, [ACL_BF16] = FH_ADD_BF16,
        [ACL_FLOAT] = FH_ADD_F32,      [ACL_DOUBLE] = FH_ADD_F64,  [ACL_COMPLEX64] = FH_ADD_C64,
        [ACL_COMPLEX128] = FH_ADD_C128};
    int width_rank = __builtin_ctz((unsigned)target->width);
    if (combination == FH_REPLACES)
        return FH_STORE_X8 + width_rank;
    enum fh_update sum = fh_dtype_in(target->dtype, FH_INT | FH_WIDE_UINT)
                             ? (enum fh_update)(FH_ADD_X8 + width_rank)
                             : sums[target->dtype];
    return combination == FH_ADDS ? sum : sum - FH_ADD_BOOL + FH_MUL_BOOL;
}

struct indices {
    struct fh_selection selection;
    fh_value values[FH_MAX_RANK];
};

static struct indices indices_in_memory(struct fh_call *call, const struct fh_selection *selection,
                                        const fh_value *given)
{
    struct indices indices = {.selection = *selection};
    FH_ASSERT(selection->index_count <= FH_MAX_RANK);
    for (int i = 0; i < selection->index_count; i++)
        indices.values[i] = fh_in_memory(call, given[i]);
    return indices;
}

static void add_indices(struct fh_step *step, const struct indices *indices)
{
    step->selection = indices->selection;
    for (int i = 0; i < indices->selection.index_count; i++)
        fh_add_operand(step, indices->values[i], FH_READ);
}

struct gather {
    struct fh_lazy lazy;
    fh_value source;
    struct indices indices;
};

static void add_gather(struct fh_call *call, const struct fh_lazy *lazy, fh_value out)
{
    const struct gather *gather = (const struct gather *)lazy;
    struct fh_step *step = fh_begin_step(call, FH_STEP_GATHER);
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, gather->source, FH_READ | FH_INDEXED);
    add_indices(step, &gather->indices);
    fh_end_step(call, step);
}

fh_value fh_gather(struct fh_call *call, const struct fh_selection *selection,
                   const struct fh_view *dense, fh_value source, const fh_value *indices)
{
    struct gather gather = {.lazy.add_steps = add_gather, .source = fh_in_memory(call, source)};
    gather.indices = indices_in_memory(call, selection, indices);
    return fh_defer(call, &gather.lazy, sizeof gather, source->view.dtype, dense);
}

void fh_store_scattered(struct fh_call *call, fh_value out, fh_value start,
                        const struct fh_selection *selection, enum fh_combination combination,
                        fh_value values, const fh_value *indices)
{
    bool is_in_place = start == out, replaces = combination == FH_REPLACES;
    if (values->view.count == 0) {
        if (!is_in_place)
            fh_store(call, out, start);
        return;
    }
    struct indices own = indices_in_memory(call, selection, indices);
    start = fh_with_an_axis(call, fh_in_memory(call, start));
    out = fh_with_an_axis(call, out);
    values = fh_is_scalar(values) ? values : fh_in_memory(call, values);
    if (call->status != 0)
        return;
    own.selection.update = update_for(&out->view, combination);
    if (fh_is_scalar(values))
        own.selection.value = values->element;

    struct fh_step *step = fh_begin_step(call, FH_STEP_SCATTER);
    fh_add_operand(step, out, FH_WRITE | (is_in_place ? FH_INDEXED | (replaces ? 0 : FH_READ) : 0));
    fh_add_operand(step, values, fh_is_scalar(values) ? 0 : FH_READ);
    add_indices(step, &own);
    if (!is_in_place)
        fh_add_operand(step, start, FH_READ | FH_MAY_BE_OUTPUT | (replaces ? FH_PARTLY_USED : 0));
    /* A scatter into a vector is flat, and so has the fast paths for sorted and for far indices. */
    if (selection->index_count == 1 && !selection->lists && !fh_is_scalar(values) &&
        !fh_sums_in_float(step) && out->view.count == out->view.dims[selection->indexed_axes[0]] &&
        values->view.count == own.values[0]->view.count)
        step->selection.indexed_axes[0] = -1;
    fh_end_step(call, step);
}

FH_HOT_PATH void fh_store_put(struct fh_call *call, fh_value target, fh_value index,
                              fh_value values, bool adds)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_SCATTER);
    step->selection =
        (struct fh_selection){update_for(&target->view, adds ? FH_ADDS : FH_REPLACES),
                              .index_count = 1, .allows_negative = true, .indexed_axes = {-1}};
    fh_add_operand(step, target, FH_INDEXED | FH_WRITE | (adds ? FH_READ : 0));
    fh_add_operand(step, values, FH_READ);
    fh_add_operand(step, index, FH_READ);
    fh_end_step(call, step);
}

fh_value fh_decided_size(struct fh_call *call, fh_value out)
{
    fh_value count = fh_host_vector(call, "the count", ACL_INT64, 1, &(int64_t){0});
    FH_ASSERT(call->plan->counted_argument < 0 && out->source >= 0);
    call->plan->counted_argument = out->source;
    call->plan->count_offset = count->view.offset * count->view.width;
    return count;
}

void fh_store_selected(struct fh_call *call, fh_value vector, fh_value count, fh_value values,
                       fh_value mask)
{
    values = fh_in_memory(call, values);
    mask = fh_in_memory(call, mask);
    struct fh_step *step = fh_begin_step(call, FH_STEP_MASKED_SELECT);
    fh_add_operand(step, vector, FH_WRITE);
    fh_add_operand(step, values, FH_READ | FH_PARTLY_USED);
    fh_add_operand(step, mask, FH_READ | FH_SELECTOR);
    fh_add_operand(step, count, FH_WRITE);
    fh_end_step(call, step);
}
