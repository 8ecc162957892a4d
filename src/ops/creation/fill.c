#include "base/integers.h"
#include "ops/core/declare.h"
#include "ops/core/reshape.h"

FH_OPERATOR(aclnnInplaceFillScalar, ("aclnn_fill_scalar.h", FH_COMMON, .only_fills = true),
            FH_INOUT(selfRef), FH_SCALAR(value))
{
    FH_TRY(fh_check_listed(call, selfRef));
    FH_TRY(fh_check_dtype(call, value, FH_COMMON));
    fh_store_element(call, selfRef, fh_convert_fill_value(value, selfRef->view.dtype));
    return 0;
}

FH_OPERATOR(aclnnInplaceFillTensor, ("aclnn_fill_tensor.h", FH_COMMON, .only_fills = true),
            FH_INOUT(selfRef), FH_IN(value))
{
    FH_TRY(fh_check_listed(call, selfRef));
    FH_TRY(fh_check_listed(call, value));
    if (value->view.rank > 1 || value->view.count != 1)
        return FH_REFUSE("value has shape %s; it must have [] or [1]", fh_shape_text(value).chars);
    fh_value distinct = selfRef;
    for (int axis = 0; axis < selfRef->view.rank; axis++)
        if (selfRef->view.strides[axis] == 0)
            distinct = fh_slice(call, distinct, axis, 0, fh_min(selfRef->view.dims[axis], 1));
    fh_store(call, distinct, fh_as_one_element(call, value));
    return 0;
}

FH_OPERATOR(aclnnInplaceZero, ("aclnn_zero.h", FH_COMMON | FH_U16, .only_fills = true),
            FH_INOUT(selfRef))
{
    FH_TRY(fh_check_listed(call, selfRef));
    fh_store(call, selfRef, fh_integer(call, 0));
    return 0;
}

FH_OPERATOR(aclnnInplaceOne, ("aclnn_ones.h", FH_COMMON, .only_fills = true),
            FH_CONST_INOUT(selfRef))
{
    FH_TRY(fh_check_listed(call, selfRef));
    fh_store(call, selfRef, fh_integer(call, 1));
    return 0;
}

static int fill_masked(struct fh_call *call, fh_value self, fh_value mask, fh_value value)
{
    const struct fh_view *view = &self->view;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, mask, FH_BOOL));
    FH_TRY(fh_check_dtype(call, value, FH_COMMON));
    FH_TRY(fh_check_broadcasts_to(mask, self->name, view->rank, view->dims));
    FH_TRY(fh_check_broadcasts_to(value, self->name, view->rank, view->dims));
    if (fh_is_scalar(value))
        value = fh_fill_value_as(call, value, view->dtype);
    else if (value->view.rank == 0 && fh_dtype_in(value->view.dtype, FH_FLT | FH_F64))
        value = fh_converted(call, value, view->dtype); /* truncated, as in PyTorch */
    FH_TRY(fh_check_convertible(value->name, value->view.dtype, self->name, view->dtype));
    fh_store(call, self, fh_map(call, FH_SELECT, view->dtype, mask, value, self));
    return 0;
}

FH_OPERATOR(aclnnInplaceMaskedFillScalar, ("aclnn_masked_fill_scalar.h", FH_COMMON),
            FH_INOUT(selfRef), FH_IN(mask), FH_SCALAR(value))
{
    return fill_masked(call, selfRef, mask, value);
}

FH_OPERATOR(aclnnInplaceMaskedFillTensor, ("aclnn_masked_fill_tensor.h", FH_COMMON),
            FH_INOUT(selfRef), FH_IN(mask), FH_IN(value))
{
    return fill_masked(call, selfRef, mask, value);
}

/* Diagonals of `length` elements, the first from row `row`, each `spacing` rows after the last. */
static fh_value diagonals(struct fh_call *call, fh_value tensor, int64_t row, int64_t count,
                          int64_t spacing, int64_t length)
{
    const struct fh_view *whole = &tensor->view;
    struct fh_value_data *result = fh_derive(call, tensor);
    struct fh_view *part = &result->view;
    part->rank = 2;
    part->dims[0] = count;
    part->dims[1] = length;
    part->strides[0] = count > 1 && length > 0 ? spacing * whole->strides[0] : 0;
    part->strides[1] = 0;
    for (int axis = 0; length > 1 && axis < whole->rank; axis++)
        part->strides[1] += whole->strides[axis];
    part->offset += count > 0 && length > 0 ? row * whole->strides[0] : 0;
    fh_remeasure(part);
    return result;
}

FH_OPERATOR(aclnnInplaceFillDiagonal,
            ("aclnn_fill_diagonal.h", FH_REAL_OR_BOOL, .only_fills = true), FH_INOUT(selfRef),
            FH_SCALAR(fillValue), FH_PLAIN(bool, wrap))
{
    const struct fh_view *self = &selfRef->view;
    FH_TRY(fh_check_listed(call, selfRef));
    FH_TRY(fh_check_dtype(call, fillValue, FH_REAL_OR_BOOL));
    FH_TRY(fh_check_rank(selfRef, 2, FH_MAX_RANK));
    for (int axis = 1; self->rank > 2 && axis < self->rank; axis++)
        if (self->dims[axis] != self->dims[0])
            return FH_REFUSE("selfRef has shape %s; above rank 2 all sizes must be equal",
                             fh_shape_text(selfRef).chars);

    union fh_element value = fh_convert_fill_value(fillValue, self->dtype);
    int64_t rows = self->dims[0], columns = self->dims[1];
    int64_t blocks = wrap && rows > columns ? rows / (columns + 1) : 0;
    if (blocks > 0)
        fh_store_element(call, diagonals(call, selfRef, 0, blocks, columns + 1, columns), value);
    int64_t done = blocks * columns + blocks;
    fh_store_element(call, diagonals(call, selfRef, done, 1, 0, fh_min(rows - done, columns)),
                     value);
    return 0;
}

FH_OPERATOR(aclnnEye, ("aclnn_eye.h", FH_COMMON), FH_PLAIN(int64_t, n), FH_PLAIN(int64_t, m),
            FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_choice("n", n, 0, INT64_MAX, "0 or more"));
    FH_TRY(fh_check_choice("m", m, 0, INT64_MAX, "0 or more"));
    FH_TRY(fh_check_shape(out, 2, (int64_t[]){n, m}));
    fh_store(call, out, fh_integer(call, 0));
    fh_store(call, diagonals(call, out, 0, 1, 0, fh_min(n, m)), fh_integer(call, 1));
    return 0;
}
