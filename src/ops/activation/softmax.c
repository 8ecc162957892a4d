#include "ops/core/declare.h"

static int softmax(struct fh_call *call, enum fh_normaliser normaliser, fh_value self, int64_t dim,
                   fh_value out)
{
    int axis;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    FH_TRY(fh_check_same_shape(out, self));
    fh_store(call, out,
             fh_normalise(call, normaliser, self, 1U << axis, 0, (struct fh_norm_operands){0}));
    return 0;
}

FH_OPERATOR(aclnnSoftmax, ("aclnn_softmax.h", FH_FLT | FH_F64), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_OUT(out))
{
    return softmax(call, FH_SOFTMAX, self, dim, out);
}

FH_OPERATOR(aclnnLogSoftmax, ("aclnn_logsoftmax.h", FH_FLT | FH_F64), FH_IN(self),
            FH_PLAIN(int64_t, dim), FH_OUT(out))
{
    return softmax(call, FH_LOG_SOFTMAX, self, dim, out);
}

FH_OPERATOR(aclnnSoftmaxBackward, ("aclnn_softmax_backward.h", FH_FLT | FH_F64), FH_IN(gradOutput),
            FH_IN(output), FH_PLAIN(int64_t, dim), FH_OUT(gradInput))
{
    aclDataType dtype;
    int axis;
    FH_TRY(fh_check_listed(call, gradOutput));
    FH_TRY(fh_promote(call, FH_VALUES(gradOutput, output), &dtype));
    FH_TRY(fh_check_listed(call, gradInput));
    FH_TRY(fh_check_same_shape(output, gradOutput));
    FH_TRY(fh_check_same_shape(gradInput, gradOutput));
    FH_TRY(fh_find_axis("dim", dim, output->view.rank, &axis));

    dtype = fh_computing_dtype(dtype);
    fh_value weighted = fh_map(call, FH_MUL, dtype, gradOutput, output);
    fh_value sums = fh_reduce(call, FH_SUM, dtype, weighted, 1U << axis);
    fh_store(call, gradInput, fh_map(call, FH_SUB_SCALED, dtype, weighted, output, sums));
    return 0;
}
