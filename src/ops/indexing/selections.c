#include "ops/indexing/selections.h"

static int begin(struct fh_call *call, fh_value indexed, int64_t dim, fh_value index,
                 struct fh_selecting *selecting)
{
    indexed = fh_with_an_axis(call, indexed);
    int axis;
    FH_TRY(fh_find_axis("dim", dim, indexed->view.rank, &axis));
    FH_TRY(fh_check_index_dtype(call, index));
    if (indexed->view.dims[axis] == 0 && index->view.count > 0)
        return FH_REFUSE("%s has %" PRId64 " elements; it must be empty, since axis %d of %s is",
                         index->name, index->view.count, axis, indexed->name);
    *selecting =
        (struct fh_selecting){indexed,
                              index,
                              axis,
                              {.index_count = 1, .indexed_axes = {axis}},
                              {.dtype = indexed->view.dtype, .width = indexed->view.width}};
    return call->status;
}

int fh_select_slices(struct fh_call *call, fh_value indexed, int64_t dim, fh_value index,
                     struct fh_selecting *selecting)
{
    FH_TRY(begin(call, indexed, dim, index, selecting));
    const struct fh_view *whole = &selecting->indexed->view;
    struct fh_view *dense = &selecting->dense;
    FH_TRY(fh_check_rank(index, 0, FH_MAX_RANK + 1 - whole->rank));
    int axis = selecting->axis, end = selecting->selection.index_end = axis + index->view.rank;
    dense->rank = whole->rank - 1 + index->view.rank;
    for (int i = 0; i < dense->rank; i++) {
        int own = selecting->selection.own_axes[i] = i < axis  ? i
                                                     : i < end ? -1
                                                               : i - end + axis + 1;
        dense->dims[i] = own < 0 ? index->view.dims[i - axis] : whole->dims[own];
    }
    return fh_check_size(dense);
}

int fh_select_elements(struct fh_call *call, fh_value indexed, int64_t dim, fh_value index,
                       struct fh_selecting *selecting)
{
    index = fh_with_an_axis(call, index);
    FH_TRY(begin(call, indexed, dim, index, selecting));
    const struct fh_view *whole = &selecting->indexed->view;
    struct fh_view *dense = &selecting->dense;
    selecting->selection.index_end = whole->rank;
    dense->rank = index->view.rank;
    memcpy(dense->dims, index->view.dims, sizeof dense->dims);
    FH_TRY(fh_check_size(dense));
    if (dense->count == 0)
        return 0;
    FH_TRY(fh_check_rank(index, whole->rank, whole->rank));
    for (int i = 0; i < whole->rank; i++) {
        selecting->selection.own_axes[i] = i == selecting->axis ? -1 : i;
        if (i != selecting->axis && dense->dims[i] > whole->dims[i])
            return FH_REFUSE(
                "%s has shape %s; outside axis %d it must be no larger than that of %s, %s",
                index->name, fh_shape_text(index).chars, selecting->axis, indexed->name,
                fh_shape_text(selecting->indexed).chars);
    }
    return 0;
}
