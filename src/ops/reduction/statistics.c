/* Reductions of several steps: spreads, norms, and sums of exponentials or without NaN. */
#include "ops/core/reshape.h"
#include "ops/reduction/vector_norm.h"

/* No axes means all of them. */
static int find_axes(struct fh_call *call, fh_value self, struct fh_items dims, bool keeps_axes,
                     fh_value *out, unsigned *axes)
{
    *axes = ~0U;
    FH_TRY(fh_check_listed(call, self));
    if (dims.size > 0)
        FH_TRY(fh_find_axes(dims, self->view.rank, axes));
    return fh_find_reduced_output(call, self, *axes, keeps_axes, out);
}

struct spread {
    int64_t correction;
    bool keeps_axes, takes_root;
    fh_value out, mean; /* the mean may be absent */
};

static void decompose_deviations(struct fh_call *call, const struct fh_step *step,
                                 const fh_value *operands)
{
    fh_value deviations = fh_map(call, FH_SUB, ACL_DOUBLE, operands[1], operands[2]);
    fh_store(call, operands[0], fh_reduce(call, FH_SQUARES, ACL_DOUBLE, deviations, step->axes));
}

static fh_value sum_squared_deviations(struct fh_call *call, fh_value input, fh_value mean,
                                       unsigned axes)
{
    fh_value sums = fh_temporary(call, ACL_DOUBLE, mean->view.rank, mean->view.dims);
    mean = fh_in_memory(call, mean);
    struct fh_step *step = fh_begin_step(call, FH_STEP_SQUARED_DEVIATIONS);
    step->reduction = (struct fh_reduction){FH_SQUARES, ACL_DOUBLE};
    step->axes = axes;
    fh_add_operand(step, sums, FH_WRITE);
    fh_add_operand(step, input, FH_READ);
    fh_add_operand(step, mean, FH_READ);
    fh_end_coarse_step(call, step, decompose_deviations);
    return sums;
}

/* In double precision, so that no square of a FLOAT overflows. */
static int measure_spread(struct fh_call *call, fh_value self, struct fh_items dims,
                          struct spread spread)
{
    const aclDataType dtype = ACL_DOUBLE;
    unsigned axes;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_listed(call, spread.out));
    FH_TRY(fh_check_listed(call, spread.mean));
    FH_TRY(find_axes(call, self, dims, spread.keeps_axes, &spread.out, &axes));
    if (spread.mean)
        FH_TRY(fh_find_reduced_output(call, self, axes, spread.keeps_axes, &spread.mean));
    FH_TRY(fh_check_outputs_apart(spread.out, spread.mean));
    if (spread.out->view.count == 0)
        return 0;

    int64_t count = self->view.count / spread.out->view.count;
    fh_value mean = fh_reduce(call, FH_MEAN, dtype, self, axes);
    fh_value variance = fh_map(call, FH_DIV, dtype, sum_squared_deviations(call, self, mean, axes),
                               fh_double(call, fmax(0, (double)count - (double)spread.correction)));
    fh_store(call, spread.out,
             spread.takes_root ? fh_map(call, FH_SQRT, dtype, variance) : variance);
    if (spread.mean)
        fh_store(call, spread.mean, mean);
    return 0;
}

FH_OPERATOR(aclnnStd, ("aclnn_std.h", FH_FLT | FH_F64), FH_IN(self), FH_INTEGERS(dim),
            FH_PLAIN(int64_t, correction), FH_PLAIN(bool, keepdim), FH_OUT(out))
{
    return measure_spread(call, self, dim, (struct spread){correction, keepdim, true, out, NULL});
}

FH_OPERATOR(aclnnVarCorrection, ("aclnn_var.h", FH_FLT | FH_F64), FH_IN(self), FH_INTEGERS(dim),
            FH_PLAIN(int64_t, correction), FH_PLAIN(bool, keepdim), FH_OUT(out))
{
    return measure_spread(call, self, dim, (struct spread){correction, keepdim, false, out, NULL});
}

FH_OPERATOR(aclnnStdMeanCorrection, ("aclnn_std_mean_correction.h", FH_FLT | FH_F64), FH_IN(self),
            FH_INTEGERS(dim), FH_PLAIN(int64_t, correction), FH_PLAIN(bool, keepdim),
            FH_OUT(stdOut), FH_OUT(meanOut))
{
    return measure_spread(call, self, dim,
                          (struct spread){correction, keepdim, true, stdOut, meanOut});
}

FH_OPERATOR(aclnnVarMean, ("aclnn_var_mean.h", FH_FLT | FH_F64), FH_IN(self), FH_INTEGERS(dim),
            FH_PLAIN(int64_t, correction), FH_PLAIN(bool, keepdim), FH_OUT(varOut), FH_OUT(meanOut))
{
    return measure_spread(call, self, dim,
                          (struct spread){correction, keepdim, false, varOut, meanOut});
}

FH_OPERATOR(aclnnReduceNansum, ("aclnn_reduce_nansum.h", FH_REAL_OR_BOOL), FH_IN(self),
            FH_INTEGERS(dim), FH_PLAIN(bool, keepDim), FH_PLAIN(aclDataType, dtype), FH_OUT(out))
{
    unsigned axes;
    aclDataType own = self->view.dtype;
    FH_TRY(find_axes(call, self, dim, keepDim, &out, &axes));
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_named_dtype(out, dtype));
    /* An integer dtype would not keep a NaN for the sum to skip. */
    bool skips_nan = fh_dtype_in(dtype, FH_INEXACT);
    if (!skips_nan && fh_dtype_in(own, FH_INEXACT))
        self = fh_map(call, FH_NAN_TO_NUM, own, self, fh_double(call, 0), fh_double(call, INFINITY),
                      fh_double(call, -INFINITY));
    fh_store(call, out, fh_reduce(call, skips_nan ? FH_NANSUM : FH_SUM, dtype, self, axes));
    return 0;
}

FH_OPERATOR(aclnnLogSumExp, ("aclnn_logsumexp.h", FH_REAL_OR_BOOL, .results = FH_FLT | FH_F64),
            FH_IN(self), FH_INTEGERS(dim), FH_PLAIN(bool, keepDim), FH_OUT(out))
{
    unsigned axes;
    FH_TRY(find_axes(call, self, dim, keepDim, &out, &axes));
    aclDataType dtype = fh_computing_dtype(fh_floating_dtype(self->view.dtype));
    FH_TRY(fh_check_result(call, out, dtype));
    fh_value zero = fh_double(call, 0);
    fh_value shift = fh_map(call, FH_NAN_TO_NUM, dtype, fh_reduce(call, FH_MAX, dtype, self, axes),
                            zero, zero, zero);
    fh_value terms = fh_materialise(call, fh_map(call, FH_SUB, dtype, self, shift));
    fh_store(call, terms, fh_map(call, FH_EXP, dtype, terms));
    fh_value sums = fh_reduce(call, FH_SUM, dtype, terms, axes);
    fh_store(call, out, fh_map(call, FH_ADD, dtype, fh_map(call, FH_LOG, dtype, sums), shift));
    return 0;
}

FH_OPERATOR(aclnnLinalgVectorNorm, ("aclnn_linalg_vector_norm.h", FH_FLT | FH_F64), FH_IN(self),
            FH_SCALAR(ord), FH_INTEGERS(dims), FH_PLAIN(bool, keepDims),
            FH_PLAIN(aclDataType, dtype), FH_OUT(out))
{
    unsigned axes;
    FH_TRY(find_axes(call, self, dims, keepDims, &out, &axes));
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_named_dtype(out, dtype));
    FH_TRY(fh_check_norm_order(call, ord, self, axes));
    dtype = fh_computing_dtype(dtype);
    FH_TRY(fh_promote_with(self, &dtype));
    fh_store(call, out, fh_vector_norm(call, dtype, self, ord, axes));
    return 0;
}

FH_OPERATOR(aclnnRenorm, ("aclnn_renorm.h", FH_FLT | FH_F64), FH_IN(self), FH_SCALAR(p),
            FH_PLAIN(int64_t, dim), FH_SCALAR(maxNorm), FH_OUT(out))
{
    const double margin = 1e-7; /* PyTorch's */
    int axis;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_rank(self, 2, FH_MAX_RANK));
    FH_TRY(fh_check_same_shape(out, self));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    FH_TRY(fh_check_dtype(call, p, FH_REAL_OR_BOOL));
    FH_TRY(fh_check_dtype(call, maxNorm, FH_REAL_OR_BOOL));
    if (!(fh_scalar_number(p).real >= 0 && fh_scalar_number(maxNorm).real >= 0))
        return FH_REFUSE("p is %s and maxNorm is %s; each must be 0 or more",
                         fh_scalar_text(p).chars, fh_scalar_text(maxNorm).chars);
    aclDataType dtype = fh_computing_dtype(self->view.dtype);
    fh_value norms = fh_vector_norm(call, dtype, self, p, ~(1U << axis));
    fh_value shrunk = fh_map(call, FH_DIV, dtype, maxNorm,
                             fh_map(call, FH_ADD, dtype, norms, fh_double(call, margin)));
    fh_value factors = fh_map(call, FH_SELECT, dtype, fh_map(call, FH_GT, dtype, norms, maxNorm),
                              shrunk, fh_integer(call, 1));
    fh_store(call, out, fh_map(call, FH_MUL, dtype, self, factors));
    return 0;
}
FH_IN_PLACE(aclnnInplaceRenorm, aclnnRenorm, FH_INOUT(selfRef), FH_SCALAR(p),
            FH_PLAIN(int64_t, dim), FH_SCALAR(maxNorm))
