/* Operators that spread few values over many places: by a mask, by classes or by counts. */
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/indexing/selections.h"

FH_OPERATOR(aclnnInplaceMaskedScatter,
            ("aclnn_masked_scatter.h", FH_COMMON, .follows_pytorch = true), FH_INOUT(selfRef),
            FH_IN(mask), FH_IN(source))
{
    const struct fh_view *shape = &selfRef->view;
    FH_TRY(fh_check_kept_dtype(call, selfRef, source));
    FH_TRY(fh_check_dtype(call, mask, FH_BOOL | FH_U8));
    FH_TRY(fh_check_broadcasts_to(mask, selfRef->name, shape->rank, shape->dims));
    if (shape->count == 0)
        return 0;
    mask = fh_broadcast(call, fh_cast(call, mask, ACL_BOOL), shape->rank, shape->dims);
    fh_value counts = fh_cumulative_sum(call, ACL_INT64, fh_as_vector(call, mask), 0);
    fh_value needed = fh_slice(call, counts, 0, shape->count - 1, 1);
    fh_require_none(
        call,
        fh_map(call, FH_RELU, ACL_INT64,
               fh_map(call, FH_SUB, ACL_INT64, needed, fh_integer(call, source->view.count))),
        "the number of elements that mask selects beyond those of source");
    if (source->view.count == 0)
        return 0;
    fh_value places = fh_map(call, FH_RELU, ACL_INT64,
                             fh_map(call, FH_SUB, ACL_INT64, counts, fh_integer(call, 1)));
    fh_value taken = fh_take_along(call, fh_as_vector(call, source), 0, places);
    fh_store(call, selfRef,
             fh_map(call, FH_SELECT, shape->dtype, mask,
                    fh_in_shape(call, taken, shape->rank, shape->dims), selfRef));
    return 0;
}

/* A class outside [0, numClasses) is off everywhere. */
FH_OPERATOR(aclnnOneHot, ("aclnn_one_hot.h", FH_INT, .follows_pytorch = true), FH_IN(self),
            FH_PLAIN(int64_t, numClasses), FH_IN(onValue), FH_IN(offValue), FH_PLAIN(int64_t, axis),
            FH_OUT(out))
{
    int place;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, out, FH_REAL_OR_BOOL));
    FH_TRY(fh_check_same_dtype(onValue, out));
    FH_TRY(fh_check_same_dtype(offValue, out));
    FH_TRY(fh_check_rank(self, 0, FH_MAX_RANK - 1));
    FH_TRY(fh_check_choice("numClasses", numClasses, 0, INT64_MAX, "0 or more"));
    FH_TRY(fh_find_axis("axis", axis, self->view.rank + 1, &place));
    onValue = fh_as_one_element(call, onValue);
    offValue = fh_as_one_element(call, offValue);
    self = fh_with_axis_at(call, self, place);
    FH_TRY(call->status);
    struct fh_view shape = self->view;
    shape.dims[place] = numClasses;
    FH_TRY(fh_check_shape(onValue, 0, shape.dims));
    FH_TRY(fh_check_shape(offValue, 0, shape.dims));
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));
    fh_value is_on = fh_map(call, FH_EQ, ACL_INT64, self, fh_positions_along(call, &shape, place));
    fh_store(call, out, fh_map(call, FH_SELECT, out->view.dtype, is_on, onValue, offValue));
    return 0;
}

/* Which of `length` items each of `total` places repeats. One count may serve for all. */
static int find_repeated(struct fh_call *call, fh_value repeats, int64_t length, int64_t total,
                         fh_value *items)
{
    FH_TRY(fh_check_index_dtype(call, repeats));
    FH_TRY(fh_check_broadcasts_to(repeats, "the repeated axis", 1, &length));
    FH_TRY(fh_check_choice("outputSize", total, 0, length > 0 ? INT64_MAX : 0,
                           "the sum of the repeats"));
    repeats = fh_broadcast(call, repeats, 1, &length);
    fh_value outside = fh_map(
        call, FH_NE, ACL_INT64, repeats,
        fh_map(call, FH_CLAMP, ACL_INT64, repeats, fh_integer(call, 0), fh_integer(call, total)));
    fh_require_none(call, outside, "the number of repeats that are negative or above outputSize");
    fh_require_none(call,
                    fh_map(call, FH_SUB, ACL_INT64, fh_reduce(call, FH_SUM, ACL_INT64, repeats, 1),
                           fh_integer(call, total)),
                    "the sum of repeats, less outputSize,");
    fh_value places = fh_positions_along(call, &(struct fh_view){.rank = 1, .dims = {total}}, 0);
    *items = fh_count_before(call, ACL_INT64, fh_cumulative_sum(call, ACL_INT64, repeats, 0),
                             places, true);
    return call->status;
}

FH_OPERATOR(aclnnRepeatInterleaveTensor,
            ("aclnn_repeat_interleave.h", FH_I32 | FH_I64, .follows_pytorch = true), FH_IN(repeats),
            FH_PLAIN(int64_t, outputSize), FH_OUT(out))
{
    fh_value items;
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(find_repeated(call, repeats, repeats->view.count, outputSize, &items));
    FH_TRY(fh_check_shape(out, 1, &outputSize));
    fh_store(call, out, items);
    return 0;
}

static int repeat_slices(struct fh_call *call, fh_value self, fh_value repeats, int axis,
                         int64_t total, fh_value out)
{
    struct fh_selecting selecting;
    fh_value items;
    FH_TRY(call->status);
    FH_TRY(find_repeated(call, repeats, self->view.dims[axis], total, &items));
    FH_TRY(fh_select_slices(call, self, axis, items, &selecting));
    FH_TRY(fh_check_shape(out, selecting.dense.rank, selecting.dense.dims));
    fh_store(call, out, fh_gather(call, &selecting.selection, &selecting.dense, self, &items));
    return 0;
}

/* This and the next take nothing complex, since the torch-npu wheel drops the conjugation of
 * `self`. */
FH_OPERATOR(aclnnRepeatInterleave,
            ("aclnn_repeat_interleave.h", FH_ALL & ~FH_CPLX, .follows_pytorch = true), FH_IN(self),
            FH_IN(repeats), FH_PLAIN(int64_t, outputSize), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    return repeat_slices(call, fh_as_vector(call, self), repeats, 0, outputSize, out);
}

FH_OPERATOR(aclnnRepeatInterleaveWithDim,
            ("aclnn_repeat_interleave.h", FH_ALL & ~FH_CPLX, .follows_pytorch = true), FH_IN(self),
            FH_IN(repeats), FH_PLAIN(int64_t, dim), FH_PLAIN(int64_t, outputSize), FH_OUT(out))
{
    int axis;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_rank(self, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    return repeat_slices(call, self, repeats, axis, outputSize, out);
}

FH_OPERATOR(aclnnRepeatInterleaveGrad,
            ("aclnn_repeat_interleave_grad.h", FH_FLT | FH_F64, .follows_pytorch = true),
            FH_IN(yGrad), FH_IN(repeats), FH_PLAIN(int64_t, axis), FH_OUT(out))
{
    int along;
    fh_value items;
    FH_TRY(fh_check_kept_dtype(call, yGrad, out));
    FH_TRY(fh_check_rank(yGrad, 1, FH_MAX_RANK));
    FH_TRY(fh_check_rank(out, yGrad->view.rank, yGrad->view.rank));
    FH_TRY(fh_find_axis("axis", axis, yGrad->view.rank, &along));
    struct fh_view shape = yGrad->view;
    shape.dims[along] = out->view.dims[along];
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));
    FH_TRY(find_repeated(call, repeats, shape.dims[along], yGrad->view.dims[along], &items));

    aclDataType dtype = fh_computing_dtype(shape.dtype);
    struct fh_selecting selecting;
    fh_value sums =
        fh_store(call, fh_temporary(call, dtype, shape.rank, shape.dims), fh_integer(call, 0));
    FH_TRY(fh_select_slices(call, sums, along, items, &selecting));
    fh_store_scattered(call, sums, sums, &selecting.selection, FH_ADDS, fh_cast(call, yGrad, dtype),
                       &items);
    fh_store(call, out, sums);
    return 0;
}
