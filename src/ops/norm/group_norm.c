#include "ops/core/expressions.h"
#include "ops/core/spatial_axes.h"
#include "ops/norm/norm_gradient_step.h"

struct groups {
    int64_t batch, channels, area, count;
};

static int check_groups(const struct fh_call *call, fh_value input, struct groups groups)
{
    int64_t area = 1;
    FH_TRY(fh_check_listed(call, input));
    FH_TRY(fh_check_rank(input, 2, FH_MAX_RANK - 1));
    const int64_t *dims = input->view.dims;
    for (int axis = 2; axis < input->view.rank; axis++)
        if (__builtin_mul_overflow(area, dims[axis], &area))
            area = -1;
    if (groups.batch != dims[0] || groups.channels != dims[1] || groups.area != area)
        return FH_REFUSE("N, C and HxW are %" PRId64 ", %" PRId64 " and %" PRId64
                         "; they must describe %s, whose shape is %s",
                         groups.batch, groups.channels, groups.area, input->name,
                         fh_shape_text(input).chars);
    if (groups.count < 1 || groups.channels % groups.count != 0)
        return FH_REFUSE("group is %" PRId64 "; it must be positive and divide C, %" PRId64,
                         groups.count, groups.channels);
    return 0;
}

/* [N, C, ...] becomes [N, group, C / group, ...]. */
static fh_value in_groups(struct fh_call *call, fh_value value, struct groups groups)
{
    return fh_split_axis(call, value, 1, groups.count, groups.channels / groups.count);
}

/* Checks a tensor that may be absent, and gives it the rank of the input in groups. */
static int find_broadcast(struct fh_call *call, fh_value input, const int64_t *dims, int rank,
                          fh_value *value)
{
    FH_TRY(fh_check_dtype(call, *value, FH_DTYPE(input->view.dtype) | FH_F32));
    FH_TRY(fh_check_shape(*value, rank, dims));
    for (int added = rank; *value && added < input->view.rank + rank - 1; added++)
        *value = fh_with_axis_at(call, *value, added == 1 ? 0 : 2);
    return call->status;
}

static int find_statistic(struct fh_call *call, fh_value input, struct groups groups,
                          fh_value *statistic)
{
    return find_broadcast(call, input, (int64_t[]){groups.batch, groups.count}, 2, statistic);
}

static int find_parameter(struct fh_call *call, fh_value input, struct groups groups,
                          fh_value *parameter)
{
    FH_TRY(find_broadcast(call, input, &groups.channels, 1, parameter));
    if (*parameter)
        *parameter = in_groups(call, *parameter, groups);
    return 0;
}

#define GROUP_PARAMETERS                                                                           \
    FH_PLAIN(int64_t, N), FH_PLAIN(int64_t, C), FH_PLAIN(int64_t, HxW), FH_PLAIN(int64_t, group)

/* The statistics are stored one after the other, so they may overlap, as they do for ggml. */
FH_OPERATOR(aclnnGroupNorm, ("aclnn_group_norm.h", FH_FLT), FH_IN(self), FH_OPTIONAL_IN(gamma),
            FH_OPTIONAL_IN(beta), GROUP_PARAMETERS, FH_PLAIN(double, eps), FH_OUT(out),
            FH_OUT(meanOut), FH_OUT(rstdOut))
{
    struct groups groups = {N, C, HxW, group};
    FH_TRY(check_groups(call, self, groups));
    FH_TRY(fh_check_same_dtype(out, self));
    FH_TRY(fh_check_same_shape(out, self));
    FH_TRY(find_parameter(call, self, groups, &gamma));
    FH_TRY(find_parameter(call, self, groups, &beta));
    FH_TRY(find_statistic(call, self, groups, &meanOut));
    FH_TRY(find_statistic(call, self, groups, &rstdOut));
    const struct fh_view *kept = &meanOut->view;
    struct fh_norm_operands operands = {gamma, beta,
                                        fh_temporary(call, ACL_FLOAT, kept->rank, kept->dims),
                                        fh_temporary(call, ACL_FLOAT, kept->rank, kept->dims)};
    fh_store(
        call, in_groups(call, out, groups),
        fh_normalise(call, FH_LAYER_NORM, in_groups(call, self, groups), ~0U << 2, eps, operands));
    fh_store(call, meanOut, operands.mean);
    fh_store(call, rstdOut, operands.rstd);
    return 0;
}

static void decompose_gradients(struct fh_call *call, const struct fh_step *step,
                                const fh_value *operands)
{
    fh_value grad_input = operands[FH_NORM_GRAD_INPUT], grad_weight = operands[FH_NORM_GRAD_WEIGHT],
             grad_bias = operands[FH_NORM_GRAD_BIAS], grad_output = operands[FH_NORM_GRAD_OUTPUT],
             input = operands[FH_NORM_INPUT], weight = operands[FH_NORM_WEIGHT],
             mean = operands[FH_NORM_MEAN], rstd = operands[FH_NORM_RSTD];
    (void)step;
    const aclDataType dtype = ACL_FLOAT;
    const unsigned spatial = ~0U << 3, channels = 1U << 2, batch = 1;
    fh_value sum_dy = fh_reduce(call, FH_SUM, dtype, grad_output, spatial),
             sum_dy_xmu = fh_reduce(call, FH_SUM, dtype,
                                    FH_OF(MUL, grad_output, FH_OF(SUB, input, mean)), spatial);
    if (grad_bias)
        fh_store(call, grad_bias, fh_reduce(call, FH_SUM, dtype, sum_dy, batch));
    if (grad_weight)
        fh_store(call, grad_weight,
                 input->view.count == 0
                     ? FH_NUMBER(0)
                     : fh_reduce(call, FH_SUM, dtype, FH_OF(MUL, sum_dy_xmu, rstd), batch));
    if (!grad_input)
        return;
    double count = 1; /* of a group's elements */
    for (int axis = 2; axis < input->view.rank; axis++)
        count *= (double)input->view.dims[axis];
    fh_value scale = weight ? FH_OF(MUL, rstd, weight) : rstd,
             scale_over_count = FH_OF(MUL, scale, FH_NUMBER(1 / count)),
             shift = fh_reduce(call, FH_SUM, dtype, FH_OF(MUL, sum_dy, scale_over_count), channels),
             x_coefficient =
                 fh_reduce(call, FH_SUM, dtype, FH_OF(MUL, sum_dy_xmu, scale_over_count), channels);
    fh_store(call, grad_input,
             FH_OF(NORM_GRADIENT, grad_output, input, mean, scale,
                   FH_OF(MUL, x_coefficient, FH_OF(SQUARE, rstd)), shift));
}

FH_OPERATOR(aclnnGroupNormBackward, ("aclnn_group_norm_backward.h", FH_FLT), FH_IN(gradOut),
            FH_IN(input), FH_IN(mean), FH_IN(rstd), FH_OPTIONAL_IN(gamma), GROUP_PARAMETERS,
            FH_BOOLS(outputMask), FH_OPTIONAL_OUT(gradInput), FH_OPTIONAL_OUT(gradGammaOut),
            FH_OPTIONAL_OUT(gradBetaOut))
{
    struct groups groups = {N, C, HxW, group};
    FH_TRY(fh_apply_output_mask(outputMask, 3,
                                (struct fh_masked_output[]){FH_MASKED(gradInput),
                                                            FH_MASKED(gradGammaOut),
                                                            FH_MASKED(gradBetaOut)}));
    FH_TRY(fh_check_kept_dtype(call, gradOut, input));
    FH_TRY(check_groups(call, input, groups));
    FH_TRY(fh_check_same_shape(gradOut, input));
    FH_TRY(fh_check_dtype(call, gradInput, FH_DTYPE(input->view.dtype)));
    FH_TRY(fh_check_same_shape(gradInput, input));
    FH_TRY(find_statistic(call, input, groups, &mean));
    FH_TRY(find_statistic(call, input, groups, &rstd));
    FH_TRY(find_parameter(call, input, groups, &gamma));
    FH_TRY(find_parameter(call, input, groups, &gradGammaOut));
    FH_TRY(find_parameter(call, input, groups, &gradBetaOut));
    fh_store_norm_gradients(
        call, FH_GROUP_NORM_GRADIENT, ~0U << 2,
        FH_VALUES(gradInput ? in_groups(call, gradInput, groups) : NULL, gradGammaOut, gradBetaOut),
        FH_VALUES(in_groups(call, gradOut, groups), in_groups(call, input, groups), gamma, mean,
                  rstd),
        decompose_gradients);
    return 0;
}
