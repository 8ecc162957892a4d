/* repeat_interleave with a tensor of counts, and its gradient. */
#include "base/integers.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/indexing/selections.h"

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
    /* The item at a place is the number of items that end at or before it. */
    fh_value ends = fh_temporary(call, ACL_INT64, 1, (int64_t[]){fh_min(total, INT64_MAX - 1) + 1});
    fh_store_along(call, ends, fh_integer(call, 0), 0,
                   fh_cumulative_sum(call, ACL_INT64, repeats, 0), FH_ADDS, fh_integer(call, 1));
    ends = fh_slice(call, ends, 0, 0, total);
    *items = fh_store(call, ends, fh_cumulative_sum(call, ACL_INT64, ends, 0));
    return call->status;
}

FH_OPERATOR(aclnnRepeatInterleaveTensor, ("aclnn_repeat_interleave.h", FH_I32 | FH_I64),
            FH_IN(repeats), FH_PLAIN(int64_t, outputSize), FH_OUT(out))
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
FH_OPERATOR(aclnnRepeatInterleave, ("aclnn_repeat_interleave.h", FH_ALL & ~FH_CPLX), FH_IN(self),
            FH_IN(repeats), FH_PLAIN(int64_t, outputSize), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    return repeat_slices(call, fh_as_vector(call, self), repeats, 0, outputSize, out);
}

FH_OPERATOR(aclnnRepeatInterleaveWithDim, ("aclnn_repeat_interleave.h", FH_ALL & ~FH_CPLX),
            FH_IN(self), FH_IN(repeats), FH_PLAIN(int64_t, dim), FH_PLAIN(int64_t, outputSize),
            FH_OUT(out))
{
    int axis;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_rank(self, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    return repeat_slices(call, self, repeats, axis, outputSize, out);
}

FH_OPERATOR(aclnnRepeatInterleaveGrad, ("aclnn_repeat_interleave_grad.h", FH_FLT | FH_F64),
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
