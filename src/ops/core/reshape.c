#include "ops/core/reshape.h"

#include "base/integers.h"
#include "ops/core/checks.h"
#include "ops/core/scalars.h"
#include "plan/overlap.h"

fh_value fh_dense_copy(struct fh_call *call, fh_value value, aclDataType dtype)
{
    return fh_store(call, fh_temporary(call, dtype, value->view.rank, value->view.dims), value);
}

fh_value fh_dense_input(struct fh_call *call, fh_value value, aclDataType dtype)
{
    fh_value dense = fh_dense_output(call, value, dtype);
    if (dense == value)
        return value;
    struct fh_value_data *copy = fh_derive(call, fh_store(call, dense, value));
    copy->name = value->name; /* for the message of a fault */
    return copy;
}

fh_value fh_dense_output(struct fh_call *call, fh_value out, aclDataType dtype)
{
    return !out || (out->view.dtype == dtype && fh_is_dense(&out->view))
               ? out
               : fh_temporary(call, dtype, out->view.rank, out->view.dims);
}

void fh_finish_dense_output(struct fh_call *call, fh_value out, fh_value dense)
{
    if (dense != out)
        fh_store(call, out, dense);
}

fh_value fh_in_shape(struct fh_call *call, fh_value value, int rank, const int64_t *dims)
{
    value = fh_in_memory(call, value);
    struct fh_value_data *result = fh_derive(
        call, fh_is_dense(&value->view) ? value : fh_dense_copy(call, value, value->view.dtype));
    if (call->status != 0)
        return result;
    result->view.rank = rank;
    memcpy(result->view.dims, dims, (size_t)rank * sizeof *dims);
    fh_make_dense(&result->view);
    FH_ASSERT(result->view.count == value->view.count);
    return result;
}

fh_value fh_as_vector(struct fh_call *call, fh_value value)
{
    return value->view.rank == 1 ? value : fh_in_shape(call, value, 1, &value->view.count);
}

void fh_store_in_order(struct fh_call *call, fh_value out, fh_value value)
{
    if (call->status != 0)
        return;
    if (fh_is_dense(&out->view))
        fh_store(call, fh_in_shape(call, out, value->view.rank, value->view.dims), value);
    else
        fh_store(call, out, fh_in_shape(call, value, out->view.rank, out->view.dims));
}

fh_value fh_with_axes_swapped(struct fh_call *call, fh_value value, int one, int other)
{
    struct fh_value_data *result = fh_derive(call, value);
    if (call->status != 0)
        return result;
    struct fh_view before = result->view;
    result->view.dims[one] = before.dims[other];
    result->view.dims[other] = before.dims[one];
    result->view.strides[one] = before.strides[other];
    result->view.strides[other] = before.strides[one];
    return result;
}

fh_value fh_flipped(struct fh_call *call, fh_value value, unsigned axes)
{
    struct fh_value_data *flipped = fh_derive(call, value);
    struct fh_view *view = &flipped->view;
    for (int axis = 0; axis < view->rank && view->count > 0; axis++)
        if (axes & 1U << axis) {
            view->offset += (view->dims[axis] - 1) * view->strides[axis];
            view->strides[axis] = -view->strides[axis];
        }
    return flipped;
}

fh_value fh_every_nth(struct fh_call *call, fh_value value, int axis, int64_t first, int64_t step,
                      int64_t count)
{
    struct fh_value_data *result =
        fh_derive(call, fh_slice(call, value, axis, count > 0 ? first : 0, count));
    if (count > 1)
        result->view.strides[axis] *= step;
    fh_remeasure(&result->view);
    return result;
}

fh_value fh_matrix_diagonal(struct fh_call *call, fh_value matrices, int64_t diagonal)
{
    struct fh_value_data *result = fh_derive(call, matrices);
    struct fh_view *view = &result->view;
    if (call->status != 0)
        return result;
    int axis = --view->rank - 1;
    int64_t *dims = view->dims + axis, *strides = view->strides + axis;
    diagonal = fh_max(-dims[0], fh_min(diagonal, dims[1]));
    dims[0] = fh_min(dims[0] + fh_min(diagonal, 0), dims[1] - fh_max(diagonal, 0));
    if (dims[0] > 0 && view->count > 0)
        view->offset += diagonal * (diagonal > 0 ? strides[1] : -strides[0]);
    strides[0] = dims[0] > 1 && view->count > 0 ? strides[0] + strides[1] : 0;
    fh_remeasure(view);
    return result;
}

fh_value fh_positions_along(struct fh_call *call, const struct fh_view *shape, int axis)
{
    struct fh_value_data *iota = fh_iota(call, ACL_INT64, shape->rank, shape->dims);
    iota->view.strides[axis] = 1;
    return iota;
}

int fh_find_reduced_output(struct fh_call *call, fh_value input, unsigned axes, bool keeps_axes,
                           fh_value *out)
{
    fh_value given = *out;
    struct fh_value_data *shaped = fh_derive(call, given);
    int64_t dims[FH_MAX_RANK];
    int rank = 0;
    *out = shaped;
    shaped->view.rank = input->view.rank;
    for (int axis = 0; axis < input->view.rank; axis++) {
        bool is_reduced = axes & 1U << axis;
        shaped->view.dims[axis] = is_reduced ? 1 : input->view.dims[axis];
        shaped->view.strides[axis] = is_reduced ? 0 : given->view.strides[rank];
        if (keeps_axes || !is_reduced)
            dims[rank++] = shaped->view.dims[axis];
    }
    /* The vendor's pages give a whole tensor's result the shape [1]. */
    return rank == 0 && given->view.rank == 1 && given->view.count == 1
               ? 0
               : fh_check_shape(given, rank, dims);
}

int fh_check_contiguous(fh_value value)
{
    return fh_is_dense(&value->view)
               ? 0
               : FH_REFUSE_AS_GAP("%s has %s; it must be contiguous", value->name,
                                  fh_view_text(&value->view).chars);
}

int fh_check_positions_dtype(const struct fh_call *call, fh_value out, fh_value input, int axis)
{
    bool is_long = input->view.rank > 0 && input->view.dims[axis] > INT32_MAX;
    return fh_check_dtype(call, out, is_long ? FH_I64 : FH_I32 | FH_I64);
}

void fh_share_decided_size(struct fh_call *call, fh_value out)
{
    FH_ASSERT(out->source > 0);
    call->plan->counted_alike = out->source;
}

void fh_store_packed(struct fh_call *call, fh_value out, int axis, fh_value values, fh_value mask,
                     int64_t each)
{
    fh_value size = fh_decided_size(call, out);
    call->plan->counted_axis = axis;
    fh_store_selected(call, fh_as_vector(call, out), size, values, mask);
    fh_store(call, size, fh_map(call, FH_DIV_TRUNC, ACL_INT64, size, fh_integer(call, each)));
}

int fh_check_outputs_apart(fh_value output, fh_value other)
{
    if (!output || !other || !output->view.storage ||
        fh_views_overlap(&output->view, &other->view) == FH_DISJOINT)
        return 0;
    return FH_REFUSE("%s overlaps %s; each output needs memory of its own", output->name,
                     other->name);
}

int fh_find_number(struct fh_call *call, fh_value *tensor, fh_dtype_set dtypes)
{
    FH_TRY(fh_check_dtype(call, *tensor, dtypes));
    if ((*tensor)->view.count != 1)
        return FH_REFUSE("%s has shape %s; it must have one element", (*tensor)->name,
                         fh_shape_text(*tensor).chars);
    *tensor = fh_as_one_element(call, *tensor);
    return 0;
}

fh_value fh_reshaped(struct fh_call *call, fh_value value, int rank, const int64_t *dims)
{
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        if (dims[axis] < 0 || __builtin_mul_overflow(count, dims[axis], &count))
            count = -1;
    if (call->status == 0 && (count != value->view.count || rank > FH_MAX_RANK))
        fh_succeeds(call, FH_REFUSE("%s has shape %s; it must have the elements of %s", value->name,
                                    fh_shape_text(value).chars, fh_list_text(dims, rank).chars));
    if (call->status != 0)
        return &call->spare;
    if (rank == value->view.rank && memcmp(dims, value->view.dims, rank * sizeof *dims) == 0)
        return value;
    /* The reshape of an output that is not dense would be a copy. */
    if (value->source >= 0 && (call->plan->arguments[value->source].access & FH_WRITE) &&
        !fh_succeeds(call, fh_check_contiguous(value)))
        return &call->spare;
    return fh_in_shape(call, value, rank, dims);
}
