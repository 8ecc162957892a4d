/* The scatters along one axis. */
#include "ops/indexing/selections.h"

static int check_target(const struct fh_call *call, fh_value self, fh_value out)
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    return fh_check_same_shape(out, self);
}

/* A scalar becomes one for each element that is selected. */
static int find_values(struct fh_call *call, const struct fh_selecting *selecting, fh_value *values)
{
    const struct fh_view *dense = &selecting->dense;
    if (!fh_is_scalar(*values)) {
        *values = fh_with_an_axis(call, *values);
        return fh_check_same_dtype(*values, selecting->indexed);
    }
    FH_TRY(fh_check_dtype(call, *values, FH_ALL));
    *values =
        fh_broadcast(call, fh_fill_value_as(call, *values, dense->dtype), dense->rank, dense->dims);
    return call->status;
}

static int scatter_elements(struct fh_call *call, fh_value self, int64_t dim, fh_value index,
                            fh_value values, int64_t reduce, fh_value out)
{
    struct fh_selecting selecting;
    const struct fh_view *dense = &selecting.dense;
    FH_TRY(fh_check_choice("reduce", reduce, 0, 2, "0 (replace), 1 (add) or 2 (multiply)"));
    FH_TRY(check_target(call, self, out));
    FH_TRY(fh_select_elements(call, self, dim, index, &selecting));
    FH_TRY(find_values(call, &selecting, &values));
    for (int axis = 0; dense->count > 0 && axis < dense->rank; axis++)
        if (values->view.rank != dense->rank || values->view.dims[axis] < dense->dims[axis])
            return FH_REFUSE(
                "%s has shape %s; it must have the rank of index, %s, and be no smaller",
                values->name, fh_shape_text(values).chars, fh_shape_text(selecting.index).chars);
    struct fh_value_data *used = fh_derive(call, values);
    used->view.rank = dense->rank;
    memcpy(used->view.dims, dense->dims, sizeof dense->dims);
    fh_remeasure(&used->view);
    fh_store_scattered(call, out, self, &selecting.selection, (enum fh_combination)reduce, used,
                       &selecting.index);
    return 0;
}

FH_OPERATOR(aclnnScatter, ("aclnn_scatter.h", FH_COMMON), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_IN(index), FH_IN(src), FH_PLAIN(int64_t, reduce), FH_OUT(out))
{
    return scatter_elements(call, self, dim, index, src, reduce, out);
}
FH_IN_PLACE(aclnnInplaceScatter, aclnnScatter, FH_INOUT(selfRef), FH_PLAIN(int64_t, dim),
            FH_IN(index), FH_IN(src), FH_PLAIN(int64_t, reduce))

FH_OPERATOR(aclnnScatterValue, ("aclnn_scatter.h", FH_COMMON), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_IN(index), FH_SCALAR(value), FH_PLAIN(int64_t, reduce), FH_OUT(out))
{
    return scatter_elements(call, self, dim, index, value, reduce, out);
}
FH_IN_PLACE(aclnnInplaceScatterValue, aclnnScatterValue, FH_INOUT(selfRef), FH_PLAIN(int64_t, dim),
            FH_IN(index), FH_SCALAR(value), FH_PLAIN(int64_t, reduce))

FH_OPERATOR(aclnnScatterAdd, ("aclnn_scatter_add.h", FH_COMMON), FH_IN(self),
            FH_PLAIN(int64_t, dim), FH_IN(index), FH_IN(src), FH_OUT(out))
{
    return scatter_elements(call, self, dim, index, src, FH_ADDS, out);
}

static int select_slices(struct fh_call *call, fh_value self, int64_t dim, fh_value index,
                         fh_value *values, struct fh_selecting *selecting)
{
    FH_TRY(fh_check_rank(index, 0, 1));
    FH_TRY(fh_select_slices(call, self, dim, fh_with_an_axis(call, index), selecting));
    FH_TRY(find_values(call, selecting, values));
    return fh_check_shape(*values, selecting->dense.rank, selecting->dense.dims);
}

FH_OPERATOR(aclnnIndexCopy, ("aclnn_index_copy.h", FH_COMMON),
            FH_TENSOR(selfRef, aclTensor *, FH_READ), FH_PLAIN(int64_t, dim), FH_IN(index),
            FH_IN(source), FH_OUT(outRef))
{
    struct fh_selecting selecting;
    FH_TRY(check_target(call, selfRef, outRef));
    FH_TRY(select_slices(call, selfRef, dim, index, &source, &selecting));
    fh_store_scattered(call, outRef, selfRef, &selecting.selection, FH_REPLACES, source,
                       &selecting.index);
    return 0;
}
FH_IN_PLACE(aclnnInplaceIndexCopy, aclnnIndexCopy, FH_INOUT(selfRef), FH_PLAIN(int64_t, dim),
            FH_IN(index), FH_IN(source))

FH_OPERATOR(aclnnIndexAdd, ("aclnn_index_add.h", FH_COMMON), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_IN(index), FH_IN(source), FH_SCALAR(alpha), FH_OUT(out))
{
    struct fh_selecting selecting;
    FH_TRY(check_target(call, self, out));
    FH_TRY(select_slices(call, self, dim, index, &source, &selecting));
    FH_TRY(fh_check_alpha(call, alpha, self->view.dtype));
    if (!fh_scalar_is(alpha, 1))
        source = fh_map(call, FH_MUL, fh_computing_dtype(self->view.dtype), source, alpha);
    fh_store_scattered(call, out, self, &selecting.selection, FH_ADDS, source, &selecting.index);
    return 0;
}

static int fill_slices(struct fh_call *call, fh_value self, int64_t dim, fh_value index,
                       fh_value value, fh_value out)
{
    struct fh_selecting selecting;
    FH_TRY(check_target(call, self, out));
    FH_TRY(select_slices(call, self, dim, index, &value, &selecting));
    selecting.selection.allows_negative = true;
    fh_store_scattered(call, out, self, &selecting.selection, FH_REPLACES, value, &selecting.index);
    return 0;
}

FH_OPERATOR(aclnnIndexFill, ("aclnn_index_fill.h", FH_COMMON), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_IN(index), FH_SCALAR(value), FH_OUT(out))
{
    return fill_slices(call, self, dim, index, value, out);
}
FH_IN_PLACE(aclnnInplaceIndexFill, aclnnIndexFill, FH_INOUT(selfRef), FH_PLAIN(int64_t, dim),
            FH_IN(index), FH_SCALAR(value))

/* Its index is on the host, and so is checked at once. */
FH_OPERATOR(aclnnIndexFillTensor, ("aclnn_index_fill_tensor.h", FH_COMMON), FH_IN(self),
            FH_PLAIN(int64_t, dim), FH_INTEGERS(index), FH_SCALAR(value), FH_OUT(out))
{
    int axis;
    FH_TRY(check_target(call, self, out));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    int64_t bound = self->view.rank > 0 ? self->view.dims[axis] : 1;
    for (int64_t i = 0; i < index.size; i++)
        if (index.integers[i] < -bound || index.integers[i] >= bound)
            return FH_REFUSE("index[%" PRId64 "] is %" PRId64 ", outside [%" PRId64 ", %" PRId64
                             ")",
                             i, index.integers[i], -bound, bound);
    return fill_slices(call, self, dim,
                       fh_host_vector(call, index.name, ACL_INT64, index.size, index.integers),
                       value, out);
}
FH_IN_PLACE(aclnnInplaceIndexFillTensor, aclnnIndexFillTensor, FH_INOUT(selfRef),
            FH_PLAIN(int64_t, dim), FH_INTEGERS(index), FH_SCALAR(value))
