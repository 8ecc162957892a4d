/* Reductions and scans. */
#include "ops/core/reshape.h"
#include "ops/reduction/vector_norm.h"

static const unsigned EVERY_AXIS = ~0U;

struct reduction {
    enum fh_reducer reducer;
    aclDataType dtype;
    unsigned axes;
    bool keeps_axes;
    bool is_logical; /* so an empty axis has a result though the reducer is an extreme */
};

static int reduce(struct fh_call *call, struct reduction reduction, fh_value self, fh_value out)
{
    enum fh_reducer reducer = reduction.reducer;
    bool needs_elements =
        reducer != FH_SUM && reducer != FH_PRODUCT && reducer != FH_MEAN && !reduction.is_logical;
    FH_TRY(fh_find_reduced_output(call, self, reduction.axes, reduction.keeps_axes, &out));
    FH_TRY(fh_check_case(call, "a complex result of an empty input",
                         self->view.count == 0 && fh_dtype_in(out->view.dtype, FH_CPLX), self));
    for (int axis = 0; needs_elements && axis < self->view.rank; axis++)
        if (reduction.axes & 1U << axis && self->view.dims[axis] == 0)
            return FH_REFUSE("self has shape %s; an empty axis has no greatest or least element",
                             fh_shape_text(self).chars);
    fh_store(call, out, fh_reduce(call, reducer, reduction.dtype, self, reduction.axes));
    return 0;
}

/* No axes means all of them. */
static int reduce_axes(struct fh_call *call, struct reduction reduction, fh_value self,
                       struct fh_items dims, fh_value out)
{
    reduction.axes = EVERY_AXIS;
    if (dims.size > 0)
        FH_TRY(fh_find_axes(dims, self->view.rank, &reduction.axes));
    return reduce(call, reduction, self, out);
}

static int check_named_result(const struct fh_call *call, fh_value self, aclDataType dtype,
                              fh_value out)
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_listed(call, out));
    return fh_check_named_dtype(out, dtype);
}

FH_OPERATOR(aclnnReduceSum, ("aclnn_reduce_sum.h", FH_COMMON), FH_IN(self), FH_INTEGERS(dims),
            FH_PLAIN(bool, keepDims), FH_PLAIN(aclDataType, dtype), FH_OUT(out))
{
    FH_TRY(check_named_result(call, self, dtype, out));
    return reduce_axes(call, (struct reduction){FH_SUM, dtype, .keeps_axes = keepDims}, self, dims,
                       out);
}

FH_OPERATOR(aclnnMean, ("aclnn_mean.h", FH_INEXACT | FH_INT, .results = FH_INEXACT | FH_INT),
            FH_IN(self), FH_INTEGERS(dim), FH_PLAIN(bool, keepDim), FH_PLAIN(aclDataType, dtype),
            FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype_given(call, "dtype", dtype, call->info->dtypes));
    FH_TRY(fh_check_result(call, out, dtype));
    return reduce_axes(call, (struct reduction){FH_MEAN, dtype, .keeps_axes = keepDim}, self, dim,
                       out);
}

FH_OPERATOR(aclnnProd, ("aclnn_prod.h", FH_COMMON), FH_IN(self), FH_PLAIN(aclDataType, dtype),
            FH_OUT(out))
{
    FH_TRY(check_named_result(call, self, dtype, out));
    return reduce(call, (struct reduction){FH_PRODUCT, dtype, .axes = EVERY_AXIS}, self, out);
}

FH_OPERATOR(aclnnProdDim, ("aclnn_prod.h", FH_COMMON), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_PLAIN(bool, keepDim), FH_PLAIN(aclDataType, dtype), FH_OUT(out))
{
    int axis;
    FH_TRY(check_named_result(call, self, dtype, out));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    return reduce(call, (struct reduction){FH_PRODUCT, dtype, 1U << axis, .keeps_axes = keepDim},
                  self, out);
}

FH_OPERATOR(aclnnNorm, ("aclnn_norm.h", FH_FLT | FH_F64, .results = FH_FLT | FH_F64), FH_IN(self),
            FH_SCALAR(pScalar), FH_INTEGERS(dim), FH_PLAIN(bool, keepdim), FH_OUT(out))
{
    struct reduction reduction = {
        .dtype = fh_computing_dtype(self->view.dtype), EVERY_AXIS, keepdim};
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_result(call, out, reduction.dtype));
    FH_TRY(fh_promote_with(out, &reduction.dtype));
    if (dim.size > 0)
        FH_TRY(fh_find_axes(dim, self->view.rank, &reduction.axes));
    FH_TRY(fh_check_norm_order(call, pScalar, self, reduction.axes));
    FH_TRY(fh_find_reduced_output(call, self, reduction.axes, keepdim, &out));
    fh_store(call, out, fh_vector_norm(call, reduction.dtype, self, pScalar, reduction.axes));
    return 0;
}

FH_OPERATOR(aclnnCumsum, ("aclnn_cumsum.h", FH_COMMON), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_PLAIN(aclDataType, dtype), FH_OUT(out))
{
    int axis;
    FH_TRY(check_named_result(call, self, dtype, out));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    FH_TRY(fh_check_same_shape(out, self));
    fh_store(call, out, fh_cumulative_sum(call, dtype, self, axis));
    return 0;
}

static int find_extremes(struct fh_call *call, enum fh_reducer reducer, fh_value self,
                         struct fh_items dims, bool keeps_axes, fh_value out)
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    return reduce_axes(call,
                       (struct reduction){reducer, self->view.dtype, .keeps_axes = keeps_axes},
                       self, dims, out);
}

FH_OPERATOR(aclnnAmax, ("aclnn_amax.h", FH_REAL_OR_BOOL), FH_IN(self), FH_INTEGERS(dim),
            FH_PLAIN(bool, keepDim), FH_OUT(out))
{
    return find_extremes(call, FH_MAX, self, dim, keepDim, out);
}

FH_OPERATOR(aclnnAmin, ("aclnn_amin.h", FH_REAL_OR_BOOL), FH_IN(self), FH_INTEGERS(dim),
            FH_PLAIN(bool, keepDim), FH_OUT(out))
{
    return find_extremes(call, FH_MIN, self, dim, keepDim, out);
}

static int find_extreme(struct fh_call *call, enum fh_reducer reducer, fh_value self, fh_value out)
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_result(call, out, self->view.dtype));
    return reduce(call, (struct reduction){reducer, self->view.dtype, .axes = EVERY_AXIS}, self,
                  out);
}

FH_OPERATOR(aclnnMax, ("aclnn_max.h", FH_REAL_OR_BOOL, .results = FH_REAL_OR_BOOL), FH_IN(self),
            FH_OUT(out))
{
    return find_extreme(call, FH_MAX, self, out);
}

FH_OPERATOR(aclnnMin, ("aclnn_min.h", FH_REAL_OR_BOOL, .results = FH_REAL_OR_BOOL), FH_IN(self),
            FH_OUT(out))
{
    return find_extreme(call, FH_MIN, self, out);
}

static int find_positions(struct fh_call *call, enum fh_reducer reducer, fh_value self, int64_t dim,
                          bool keeps_axes, fh_value out)
{
    int axis;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_result(call, out, ACL_INT64));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    if (out->view.dtype == ACL_INT32 && self->view.dims[axis] > INT32_MAX)
        return FH_REFUSE("out has dtype ACL_INT32, which cannot count to %" PRId64,
                         self->view.dims[axis]);
    return reduce(
        call, (struct reduction){reducer, self->view.dtype, 1U << axis, .keeps_axes = keeps_axes},
        self, out);
}

FH_OPERATOR(aclnnArgMax, ("aclnn_argmax.h", FH_FLT | FH_F64 | FH_INT, .results = FH_I32 | FH_I64),
            FH_IN(self), FH_PLAIN(int64_t, dim), FH_PLAIN(bool, keepdim), FH_OUT(out))
{
    return find_positions(call, FH_ARGMAX, self, dim, keepdim, out);
}

FH_OPERATOR(aclnnArgMin, ("aclnn_argmin.h", FH_FLT | FH_F64 | FH_INT, .results = FH_I32 | FH_I64),
            FH_IN(self), FH_PLAIN(int64_t, dim), FH_PLAIN(bool, keepdim), FH_OUT(out))
{
    return find_positions(call, FH_ARGMIN, self, dim, keepdim, out);
}

/* PyTorch takes no axes to mean none, and the vendor's other reductions to mean all. */
static int reduce_truths(struct fh_call *call, enum fh_reducer reducer, fh_value self,
                         struct fh_items dims, bool keeps_axes, fh_value out)
{
    struct reduction reduction = {reducer, ACL_BOOL, 0, keeps_axes, true};
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_result(call, out, ACL_BOOL));
    if (dims.size == 0 && fh_same_shape(&self->view, &out->view))
        return reduce(call, reduction, self, out);
    return reduce_axes(call, reduction, self, dims, out);
}

FH_OPERATOR(aclnnAll, ("aclnn_all.h", FH_REAL_OR_BOOL, .results = FH_BOOL | FH_U8), FH_IN(self),
            FH_INTEGERS(dim), FH_PLAIN(bool, keepdim), FH_OUT(out))
{
    return reduce_truths(call, FH_MIN, self, dim, keepdim, out);
}

FH_OPERATOR(aclnnAny, ("aclnn_any.h", FH_REAL_OR_BOOL, .results = FH_BOOL | FH_U8), FH_IN(self),
            FH_INTEGERS(dim), FH_PLAIN(bool, keepdim), FH_OUT(out))
{
    return reduce_truths(call, FH_MAX, self, dim, keepdim, out);
}
