/* Scatters of whole slices, as serving code updates its caches. */
#include "ops/indexing/scatter_nd.h"

#include "ops/core/declare.h"
#include "ops/core/reshape.h"

static int check_updates(struct fh_call *call, fh_value target, fh_value indices, fh_value updates)
{
    FH_TRY(fh_check_kept_dtype(call, target, updates));
    FH_TRY(fh_check_index_dtype(call, indices));
    if (target->view.count == 0 && updates->view.count > 0)
        return FH_REFUSE("%s is empty, so %s has no place in it", target->name, updates->name);
    return 0;
}

static fh_value column_of(struct fh_call *call, fh_value indices, int64_t column)
{
    int last = indices->view.rank - 1;
    return fh_without_axis(call, fh_slice(call, indices, last, column, 1), last);
}

int fh_scatter_nd(struct fh_call *call, fh_value target, fh_value indices, fh_value updates,
                  bool adds)
{
    FH_TRY(check_updates(call, target, indices, updates));
    FH_TRY(fh_check_rank(indices, 1, FH_MAX_RANK));
    struct fh_view shape = indices->view;
    int64_t count = shape.dims[--shape.rank];
    if (count < 1 || count > target->view.rank ||
        shape.rank + target->view.rank - count > FH_MAX_RANK)
        return FH_REFUSE("%s has shape %s; its last size must be 1 to the rank of %s, %d",
                         indices->name, fh_shape_text(indices).chars, target->name,
                         target->view.rank);
    struct fh_selection selection = {.index_count = (int)count, .index_end = shape.rank};
    fh_value columns[FH_MAX_RANK];
    for (int axis = 0; axis < shape.rank; axis++)
        selection.own_axes[axis] = -1;
    for (int axis = 0; axis < target->view.rank; axis++)
        if (axis < count) {
            selection.indexed_axes[axis] = axis;
            columns[axis] = column_of(call, indices, axis);
        } else {
            selection.own_axes[shape.rank] = axis;
            shape.dims[shape.rank++] = target->view.dims[axis];
        }
    FH_TRY(fh_check_shape(updates, shape.rank, shape.dims));
    fh_store_scattered(call, target, target, &selection, adds ? FH_ADDS : FH_REPLACES, updates,
                       columns);
    return 0;
}

FH_OPERATOR(aclnnScatterNdUpdate, ("aclnn_scatter_nd_update.h", FH_REAL_OR_BOOL), FH_INOUT(varRef),
            FH_IN(indices), FH_IN(updates))
{
    return fh_scatter_nd(call, varRef, indices, updates, false);
}

/* Each batch of `updates` goes to a run of positions along the axis. `indices` has each run's
 * start, or a batch of `data` and a start. */
FH_OPERATOR(aclnnInplaceScatterUpdate, ("aclnn_scatter_update.h", FH_REAL_OR_BOOL), FH_INOUT(data),
            FH_IN(indices), FH_IN(updates), FH_PLAIN(int64_t, axis))
{
    int along, rank = data->view.rank;
    FH_TRY(check_updates(call, data, indices, updates));
    FH_TRY(fh_check_rank(data, 2, FH_MAX_RANK));
    FH_TRY(fh_check_rank(updates, rank, rank));
    FH_TRY(fh_check_rank(indices, 1, 2));
    FH_TRY(fh_find_axis("axis", axis, rank, &along));
    FH_TRY(fh_check_choice("axis", along, 1, rank - 1, "any but the batch axis"));
    bool names_batches = indices->view.rank == 2;
    struct fh_view shape = data->view, run = {.rank = rank, .dims = {1, 1, 1, 1, 1, 1, 1, 1}};
    shape.dims[0] = run.dims[0] = names_batches ? updates->view.dims[0] : shape.dims[0];
    shape.dims[along] = updates->view.dims[along];
    FH_TRY(fh_check_shape(updates, rank, shape.dims));
    FH_TRY(fh_check_shape(indices, indices->view.rank, (int64_t[]){shape.dims[0], 2}));

    fh_value starts = fh_in_shape(call, names_batches ? column_of(call, indices, 1) : indices, rank,
                                  run.dims),
             batches = names_batches
                           ? fh_in_shape(call, column_of(call, indices, 0), rank, run.dims)
                           : fh_positions_along(call, &run, 0);
    run.dims[along] = shape.dims[along];
    struct fh_value_data *places = fh_derive(
        call, fh_map(call, FH_ADD, ACL_INT64, starts, fh_positions_along(call, &run, along)));
    places->name = indices->name;
    struct fh_selection selection = {
        .index_count = 2, .index_end = rank, .indexed_axes = {0, along}};
    for (int i = 0; i < rank; i++)
        selection.own_axes[i] = i == 0 || i == along ? -1 : i;
    fh_store_scattered(call, data, data, &selection, FH_REPLACES, updates,
                       (fh_value[]){fh_cast(call, batches, ACL_INT64), places});
    return 0;
}
