/* self[indices] = values, with NumPy's rules for several indices and for masks. */
#include "base/integers.h"
#include "ops/planners.h"
#include "ops/selections.h"
#include "ops/steps.h"

struct index_put {
    struct fh_selection selection;
    const struct fh_operand
        *givers[FH_MAX_RANK]; /* of each index: a tensor of indices, or a mask */
    int mask_count;
    int64_t most_selected;
    int rank; /* of the shape that the indices broadcast to */
    int64_t dims[FH_MAX_RANK];
};

static bool is_mask(const struct fh_operand *tensor)
{
    return tensor->view.dtype == ACL_BOOL;
}

static int add_member(const struct fh_call *call, struct index_put *put,
                      const struct fh_operand *member, int *axis)
{
    const struct fh_view *self = &call->out->view;
    int axes = member->view.count > 0 && is_mask(member) ? member->view.rank : 1;
    if (*axis + axes > self->rank)
        return FH_REFUSE("%s reaches axis %d; selfRef has %d axes", member->name, *axis + axes - 1,
                         self->rank);
    if (member->view.count == 0) {
        ++*axis;
        return 0;
    }
    FH_TRY(fh_check_dtype(call, member->name, member->view.dtype, FH_I32 | FH_I64 | FH_BOOL, ""));
    if (is_mask(member)) {
        FH_TRY(fh_check_rank(member, 1, FH_MAX_RANK));
        FH_TRY(fh_check_shape(member, axes, self->dims + *axis));
        put->mask_count++;
        put->most_selected = fh_max(put->most_selected, member->view.count);
    } else if (self->dims[*axis] == 0) {
        return FH_REFUSE("%s has %" PRId64 " elements, but axis %d of selfRef is empty",
                         member->name, member->view.count, *axis);
    } else {
        FH_TRY(fh_broadcast_with(member, &put->rank, put->dims));
    }
    for (; axes > 0; axes--) {
        put->givers[put->selection.index_count] = member;
        put->selection.indexed_axes[put->selection.index_count++] = (*axis)++;
    }
    return 0;
}

/* The indices' shape takes the place of their axes if those are neighbours, and else comes first.
 */
static int find_dense_shape(struct index_put *put, const struct fh_view *self,
                            struct fh_view *dense)
{
    struct fh_selection *selection = &put->selection;
    int count = selection->index_count, *axes = selection->indexed_axes;
    int place = count > 0 && axes[count - 1] - axes[0] == count - 1 ? axes[0] : 0;
    *dense = (struct fh_view){.width = self->width, .rank = self->rank - count + put->rank};
    if (dense->rank > FH_MAX_RANK)
        return FH_REFUSE("the indices select a tensor of rank %d; the limit is %d", dense->rank,
                         FH_MAX_RANK);
    selection->index_end = place + put->rank;
    for (int i = 0, own = 0, passed = 0; i < dense->rank; i++) {
        bool is_indices = i >= place && i < selection->index_end;
        for (; passed < count && axes[passed] == own; passed++)
            own++;
        selection->own_axes[i] = is_indices ? -1 : own;
        dense->dims[i] = is_indices ? put->dims[i - place] : self->dims[own++];
    }
    return 0;
}

/* How many elements a mask selects is known only on the stream. The other arguments may fix it;
 * if they do not, the lists get room for the most that it can be. */
static int list_masks(struct fh_call *call, struct index_put *put, const struct fh_view *values,
                      struct fh_view *dense, struct fh_operand *indices)
{
    int axis = put->selection.index_end - 1, in_values = axis - dense->rank + values->rank;
    int64_t *length = &dense->dims[axis], lists = 0;
    *length = fh_common_count(*length, in_values >= 0 ? values->dims[in_values] : 1);
    bool is_full = *length != 1;
    *length = is_full ? *length : put->most_selected;
    for (int i = 0; i < put->selection.index_count; i++)
        lists += is_mask(put->givers[i]);

    struct fh_operand all;
    FH_TRY(fh_add_temporary(call, ACL_INT64, 2, (int64_t[]){lists, *length}, &all));
    FH_TRY(fh_reserve_steps(call->work, 2));
    struct fh_plan *step = fh_add_step(call, FH_STEP_LIST);
    step->listing.is_full = is_full;
    fh_add_operand(step, &all, FH_WRITE);
    all.view.dims[0] = all.view.dims[1];
    all.view.rank = 1;
    all.view.strides[0] = 1;
    fh_remeasure(&all.view);
    for (int i = 0; i < put->selection.index_count; i++)
        if (is_mask(put->givers[i])) {
            if (i == 0 || put->givers[i] != put->givers[i - 1])
                fh_add_operand(step, put->givers[i], FH_READ);
            indices[i] = all;
            indices[i].name = put->givers[i]->name;
            all.view.offset += *length;
        }
    return 0;
}

/* One mask and one value, the commonest case, needs no list. */
static void add_masked_fill(struct fh_call *call, const struct index_put *put,
                            const struct fh_operand *value)
{
    struct fh_operand mask = *put->givers[0];
    for (int axis = put->selection.indexed_axes[0] + mask.view.rank; axis < call->out->view.rank;
         axis++)
        mask.view.dims[mask.view.rank++] = 1;
    struct fh_plan *step = fh_add_formula(call, call->out, FH_SELECT, value->view.dtype);
    fh_add_input(step, &mask, FH_READ);
    fh_add_input(step, value, FH_READ);
    fh_add_input(step, call->out, FH_READ | FH_PARTLY_USED);
}

int fh_plan_index_put(struct fh_call *call)
{
    const struct fh_given *list = &call->given[1];
    struct fh_operand values = *call->given[2].tensor, indices[FH_MAX_RANK];
    bool accumulates = call->given[3].number.integer;
    struct index_put put = {.selection.allows_negative = true};
    struct fh_view dense;
    FH_TRY(fh_check_listed(call, call->out));
    FH_TRY(fh_check_same_dtype(&values, call->out));
    for (int i = 0, axis = 0; i < list->size; i++)
        FH_TRY(add_member(call, &put, &list->members[i].operand, &axis));
    if (put.mask_count > 0 && put.rank == 0)
        put.dims[put.rank++] = 1;
    FH_TRY(find_dense_shape(&put, &call->out->view, &dense));
    int count = put.selection.index_count;
    /* An empty index looks like a skipped axis. Empty values, or no other index, show it is one. */
    for (int i = 0; i < list->size; i++)
        if (list->members[i].operand.view.count == 0 && (values.view.count == 0 || count == 0))
            return 0;
    if (put.mask_count == 1 && put.givers[0] == put.givers[count - 1] && !accumulates &&
        values.view.count == 1 && values.view.rank <= dense.rank) {
        add_masked_fill(call, &put, &values);
        return 0;
    }
    for (int i = 0; i < count; i++)
        indices[i] = *put.givers[i];
    if (put.mask_count > 0)
        FH_TRY(list_masks(call, &put, &values.view, &dense, indices));
    FH_TRY(fh_check_broadcasts_to(&values, "what the indices select", dense.rank, dense.dims));
    fh_broadcast_view(&values.view, &call->given[2].tensor->view, dense.rank, dense.dims);
    FH_TRY(fh_check_size(&values.view));
    fh_add_scatter(call, &put.selection, accumulates ? FH_ADDS : FH_REPLACES, &values, indices);
    return 0;
}
