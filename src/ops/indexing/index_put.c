/* self[indices], read or written, with NumPy's rules for several indices and for masks. */
#include "base/integers.h"
#include "ops/core/declare.h"

struct index_put {
    struct fh_selection selection;
    fh_value givers[FH_MAX_RANK]; /* of each index: a tensor of indices, or a mask */
    int mask_count;
    int64_t most_selected;
    int rank; /* of the shape that the indices broadcast to */
    int64_t dims[FH_MAX_RANK];
};

static bool is_mask(fh_value tensor)
{
    return tensor->view.dtype == ACL_BOOL;
}

static int add_member(const struct fh_call *call, struct index_put *put, fh_value indexed,
                      fh_value member, int *axis)
{
    const struct fh_view *self = &indexed->view;
    int axes = member->view.count > 0 && is_mask(member) ? member->view.rank : 1;
    if (*axis + axes > self->rank)
        return FH_REFUSE("%s reaches axis %d; %s has %d axes", member->name, *axis + axes - 1,
                         indexed->name, self->rank);
    if (member->view.count == 0) {
        ++*axis;
        return 0;
    }
    FH_TRY(fh_check_dtype(call, member, FH_I32 | FH_I64 | FH_BOOL));
    if (is_mask(member)) {
        FH_TRY(fh_check_rank(member, 1, FH_MAX_RANK));
        FH_TRY(fh_check_shape(member, axes, self->dims + *axis));
        put->mask_count++;
        put->most_selected = fh_max(put->most_selected, member->view.count);
    } else if (self->dims[*axis] == 0) {
        return FH_REFUSE("%s has %" PRId64 " elements, but axis %d of %s is empty", member->name,
                         member->view.count, *axis, indexed->name);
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
static void list_masks(struct fh_call *call, struct index_put *put, const struct fh_view *values,
                       struct fh_view *dense)
{
    int axis = put->selection.index_end - 1, in_values = axis - dense->rank + values->rank;
    int64_t *length = &dense->dims[axis], lists = 0;
    *length = fh_common_count(*length, in_values >= 0 ? values->dims[in_values] : 1);
    bool is_full = *length != 1;
    *length = is_full ? *length : put->most_selected;
    for (int i = 0; i < put->selection.index_count; i++)
        lists += is_mask(put->givers[i]);

    fh_value all = fh_temporary(call, ACL_INT64, 2, (int64_t[]){lists, *length});
    struct fh_step *step = fh_begin_step(call, FH_STEP_NONZERO);
    step->nonzero.is_full = is_full;
    fh_add_operand(step, all, FH_WRITE);
    for (int i = 0; i < put->selection.index_count; i++)
        if (is_mask(put->givers[i]) && (i == 0 || put->givers[i] != put->givers[i - 1]))
            fh_add_operand(step, put->givers[i], FH_READ);
    fh_end_step(call, step);

    for (int i = 0, row = 0; i < put->selection.index_count; i++)
        if (is_mask(put->givers[i])) {
            struct fh_value_data *list =
                fh_derive(call, fh_without_axis(call, fh_slice(call, all, 0, row++, 1), 0));
            list->name = put->givers[i]->name;
            put->givers[i] = list;
            put->selection.lists |= 1U << i;
        }
}

/* One mask and one value, the commonest case, needs no list. */
static void fill_masked(struct fh_call *call, const struct index_put *put, fh_value self,
                        fh_value value)
{
    fh_value mask = put->givers[0];
    for (int axis = put->selection.indexed_axes[0] + mask->view.rank; axis < self->view.rank;
         axis++)
        mask = fh_with_axis_at(call, mask, mask->view.rank);
    fh_store(call, self,
             fh_map(call, FH_SELECT, self->view.dtype, mask, fh_as_one_element(call, value), self));
}

FH_OPERATOR(aclnnIndexPutImpl, ("aclnn_index_put_impl.h", FH_COMMON), FH_INOUT(selfRef),
            FH_LIST_IN(indices), FH_IN(values), FH_PLAIN(bool, accumulate), FH_PLAIN(bool, unsafe))
{
    struct index_put put = {.selection.allows_negative = true};
    struct fh_view dense;
    (void)unsafe; /* indices are always checked */
    FH_TRY(fh_check_listed(call, selfRef));
    FH_TRY(fh_check_same_dtype(values, selfRef));
    for (int i = 0, axis = 0; i < indices.size; i++)
        FH_TRY(add_member(call, &put, selfRef, indices.items[i], &axis));
    if (put.mask_count > 0 && put.rank == 0)
        put.dims[put.rank++] = 1;
    FH_TRY(find_dense_shape(&put, &selfRef->view, &dense));
    int count = put.selection.index_count;
    /* An empty index looks like a skipped axis. Empty values, or no other index, show it is one. */
    for (int i = 0; i < indices.size; i++)
        if (indices.items[i]->view.count == 0 && (values->view.count == 0 || count == 0))
            return 0;
    if (put.mask_count == 1 && put.givers[0] == put.givers[count - 1] && !accumulate &&
        values->view.count == 1 && values->view.rank <= dense.rank) {
        fill_masked(call, &put, selfRef, values);
        return 0;
    }
    if (put.mask_count > 0)
        list_masks(call, &put, &values->view, &dense);
    FH_TRY(fh_check_broadcasts_to(values, "what the indices select", dense.rank, dense.dims));
    fh_store_scattered(call, selfRef, selfRef, &put.selection, accumulate ? FH_ADDS : FH_REPLACES,
                       fh_broadcast(call, values, dense.rank, dense.dims), put.givers);
    return 0;
}

/* PyTorch turns masks into indices first, to learn the result's shape. */
FH_OPERATOR(aclnnIndex, ("aclnn_index.h", FH_ALL), FH_IN(self), FH_LIST_IN(indices), FH_OUT(out))
{
    struct index_put put = {.selection.allows_negative = true};
    struct fh_view dense;
    bool may_select_nothing = false;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    for (int i = 0, axis = 0; i < indices.size; i++) {
        if (indices.items[i]->view.count > 0)
            FH_TRY(fh_check_index_dtype(call, indices.items[i]));
        else
            may_select_nothing = true;
        FH_TRY(add_member(call, &put, self, indices.items[i], &axis));
    }
    if (may_select_nothing && out->view.count == 0)
        return 0;
    FH_TRY(find_dense_shape(&put, &self->view, &dense));
    FH_TRY(fh_check_shape(out, dense.rank, dense.dims));
    fh_store(call, out,
             put.selection.index_count == 0
                 ? self
                 : fh_gather(call, &put.selection, &out->view, self, put.givers));
    return 0;
}
