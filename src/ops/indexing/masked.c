/* Operators that select by a mask. The data decides the shape of most of their results. */
#include "ops/core/declare.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"

FH_OPERATOR(aclnnMaskedSelect, ("aclnn_masked_select.h", FH_COMMON), FH_IN(self), FH_IN(mask),
            FH_OUT(out))
{
    int rank = 0;
    int64_t dims[FH_MAX_RANK];
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_dtype(call, mask, FH_BOOL | FH_U8));
    FH_TRY(fh_broadcast_with(self, &rank, dims));
    FH_TRY(fh_broadcast_with(mask, &rank, dims));
    self = fh_broadcast(call, self, rank, dims);
    mask = fh_broadcast(call, mask, rank, dims);
    FH_TRY(call->status);
    FH_TRY(fh_check_shape(out, 1, &mask->view.count));
    fh_store_selected(call, out, fh_decided_size(call, out), self, mask);
    return 0;
}

static void decompose_argwhere(struct fh_call *call, const struct fh_step *step,
                               const fh_value *operands)
{
    fh_value out = operands[0], mask = operands[1], count = operands[2];
    int rank = mask->view.rank;
    const int64_t *dims = mask->view.dims;
    if (out->view.count == 0)
        return;
    if (step->axes == 1U << 0) {
        for (int axis = 0; axis < rank; axis++) {
            int64_t line[FH_MAX_RANK] = {dims[axis], 1, 1, 1, 1, 1, 1, 1};
            struct fh_value_data *places = fh_iota(call, ACL_INT64, rank - axis, line);
            places->view.strides[0] = 1;
            fh_value column = fh_without_axis(call, fh_slice(call, out, 1, axis, 1), 1);
            fh_store_selected(call, column, count,
                              fh_broadcast(call, fh_in_memory(call, places), rank, dims), mask);
        }
        return;
    }
    fh_value places = fh_temporary(call, ACL_INT64, 2, out->view.dims);
    for (int axis = 0; axis < rank; axis++)
        fh_store_in_order(call, fh_slice(call, places, 0, axis, 1),
                          fh_positions_along(call, &mask->view, axis));
    fh_store_selected(call, fh_as_vector(call, out), count, places,
                      fh_broadcast(call, fh_as_vector(call, mask), 2, out->view.dims));
    fh_store(call, count, fh_map(call, FH_DIV_TRUNC, ACL_INT64, count, fh_integer(call, rank)));
}

/* The coordinates of the elements that are not zero follow each other along an axis of `out`. */
static void store_coordinates(struct fh_call *call, fh_value out, int axis, fh_value self)
{
    fh_value mask = fh_materialise(call, fh_cast(call, self, ACL_BOOL));
    fh_value count = fh_decided_size(call, out);
    call->plan->counted_axis = axis;
    if (self->view.rank == 0) {
        fh_store(call, count, mask);
        return;
    }
    struct fh_step *step = fh_begin_step(call, FH_STEP_ARGWHERE);
    step->axes = 1U << axis;
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, mask, FH_READ);
    fh_add_operand(step, count, FH_WRITE);
    fh_end_coarse_step(call, step, decompose_argwhere);
}

FH_OPERATOR(aclnnNonzero, ("aclnn_nonzero.h", FH_COMMON, .results = FH_I64), FH_IN(self),
            FH_OUT(out))
{
    int rank = self->view.rank;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_result(call, out, ACL_INT64));
    /* Of rank 0, PyTorch has looked already, and leaves no row for a zero. */
    int64_t rows = rank == 0 && out->view.dims[0] == 0 ? 0 : self->view.count;
    FH_TRY(fh_check_shape(out, 2, (int64_t[]){rows, rank}));
    store_coordinates(call, out, 0, self);
    return 0;
}

/* The transpose of that: a row for each axis. */
FH_OPERATOR(aclnnNonzeroV2, ("aclnn_nonzero_v2.h", FH_COMMON, .results = FH_I64), FH_IN(self),
            FH_OUT(out))
{
    int rank = self->view.rank;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_result(call, out, ACL_INT64));
    FH_TRY(fh_check_shape(out, 2, (int64_t[]){rank, self->view.count}));
    FH_TRY(fh_check_contiguous(out));
    store_coordinates(call, out, 1, self);
    return 0;
}

FH_OPERATOR(aclnnInplaceMaskedScatter, ("aclnn_masked_scatter.h", FH_COMMON), FH_INOUT(selfRef),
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
