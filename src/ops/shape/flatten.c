/* Copies that add or merge axes. */
#include "ops/core/declare.h"
#include "ops/core/reshape.h"

/* Into a matrix, whose rows are the axes before `axis`. */
FH_OPERATOR(aclnnFlatten, ("aclnn_flatten.h", FH_ALL, .follows_pytorch = true), FH_IN(self),
            FH_PLAIN(int64_t, axis), FH_OUT(out))
{
    int rank = self->view.rank;
    int64_t dims[2] = {1, 1};
    FH_TRY(fh_check_kept_dtype(call, self, out));
    if (axis < -rank || axis > rank)
        return FH_REFUSE("axis is %" PRId64 "; it must be in [%d, %d]", axis, -rank, rank);
    for (int i = 0; i < rank; i++) {
        int64_t *size = &dims[i >= (axis < 0 ? axis + rank : axis)];
        if (__builtin_mul_overflow(*size, self->view.dims[i], size))
            return FH_REFUSE("self has shape %s; its merged sizes must fit 63 bits",
                             fh_shape_text(self).chars);
    }
    FH_TRY(fh_check_shape(out, 2, dims));
    fh_store_in_order(call, out, self);
    return 0;
}

FH_OPERATOR(aclnnStack, ("aclnn_stack.h", FH_ALL, .follows_pytorch = true), FH_LIST_IN(tensors),
            FH_PLAIN(int64_t, dim), FH_OUT(out))
{
    aclDataType dtype = ACL_DT_UNDEFINED;
    fh_value model = tensors.items[0];
    int axis;
    for (int64_t i = 0; i < tensors.size; i++) {
        FH_TRY(fh_check_listed(call, tensors.items[i]));
        FH_TRY(fh_promote_with(tensors.items[i], &dtype));
        FH_TRY(fh_check_same_shape(tensors.items[i], model));
    }
    FH_TRY(fh_check_result(call, out, dtype));
    FH_TRY(fh_check_rank(model, 0, FH_MAX_RANK - 1));
    FH_TRY(fh_find_axis("dim", dim, model->view.rank + 1, &axis));
    struct fh_view shape = fh_with_axis_at(call, model, axis)->view;
    FH_TRY(call->status);
    shape.dims[axis] = tensors.size;
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));
    for (int64_t i = 0; i < tensors.size; i++)
        fh_store(call, fh_without_axis(call, fh_slice(call, out, axis, i, 1), axis),
                 fh_cast(call, tensors.items[i], dtype));
    return 0;
}
