#include "ops/core/expressions.h"
#include "ops/core/reshape.h"
#include "ops/norm/norm_gradient_step.h"

/* Finds the axes that are normalised, from their sizes. */
static int find_normalised_axes(fh_value input, struct fh_items shape, unsigned *axes)
{
    const struct fh_view *view = &input->view;
    if (shape.size == 0 || shape.size > view->rank ||
        memcmp(shape.integers, view->dims + view->rank - shape.size,
               (size_t)shape.size * sizeof *view->dims) != 0)
        return FH_REFUSE("%s is %s; it must be the last one or more sizes of %s, %s", shape.name,
                         fh_list_text(shape.integers, shape.size).chars, input->name,
                         fh_shape_text(input).chars);
    *axes = ~0U << (view->rank - shape.size);
    return 0;
}

/* A weight, a bias or a gradient of one. Like a statistic, it has the input's dtype or FLOAT. */
static int check_parameter(const struct fh_call *call, fh_value parameter, fh_value input,
                           struct fh_items shape)
{
    FH_TRY(fh_check_dtype(call, parameter, FH_DTYPE(input->view.dtype) | FH_F32));
    return fh_check_shape(parameter, (int)shape.size, shape.integers);
}

static int check_statistic(const struct fh_call *call, fh_value statistic, fh_value input,
                           unsigned axes)
{
    int64_t kept[FH_MAX_RANK];
    bool has_no_rows = false;
    for (int axis = 0; axis < input->view.rank; axis++) {
        kept[axis] = axes & 1U << axis ? 1 : input->view.dims[axis];
        has_no_rows |= kept[axis] == 0;
    }
    FH_TRY(fh_check_dtype(call, statistic, FH_DTYPE(input->view.dtype) | FH_F32));
    /* PyTorch gives the statistics of no rows the shape [0]. */
    if (has_no_rows && statistic && statistic->view.rank == 1)
        return fh_check_shape(statistic, 1, (int64_t[]){0});
    return fh_check_shape(statistic, input->view.rank, kept);
}

static int normalise(struct fh_call *call, enum fh_normaliser normaliser, fh_value input,
                     struct fh_items shape, double epsilon, struct fh_norm_operands operands,
                     fh_value out)
{
    unsigned axes;
    FH_TRY(fh_check_kept_dtype(call, input, out));
    FH_TRY(find_normalised_axes(input, shape, &axes));
    FH_TRY(fh_check_same_shape(out, input));
    FH_TRY(check_parameter(call, operands.weight, input, shape));
    FH_TRY(check_parameter(call, operands.bias, input, shape));
    if (operands.weight && operands.bias)
        FH_TRY(fh_check_same_dtype(operands.bias, operands.weight));
    FH_TRY(check_statistic(call, operands.mean, input, axes));
    FH_TRY(check_statistic(call, operands.rstd, input, axes));
    FH_TRY(fh_check_outputs_apart(operands.mean, out));
    FH_TRY(fh_check_outputs_apart(operands.rstd, out));
    FH_TRY(fh_check_outputs_apart(operands.mean, operands.rstd));
    fh_store(call, out, fh_normalise(call, normaliser, input, axes, epsilon, operands));
    return 0;
}

FH_OPERATOR(aclnnLayerNorm, ("aclnn_layer_norm.h", FH_FLT | FH_F64), FH_IN(input),
            FH_INTEGERS(normalizedShape), FH_OPTIONAL_IN(weightOptional),
            FH_OPTIONAL_IN(biasOptional), FH_PLAIN(double, eps), FH_OUT(out),
            FH_OPTIONAL_OUT(meanOutOptional), FH_OPTIONAL_OUT(rstdOutOptional))
{
    struct fh_norm_operands operands = {weightOptional, biasOptional, meanOutOptional,
                                        rstdOutOptional};
    return normalise(call, FH_LAYER_NORM, input, normalizedShape, eps, operands, out);
}

static struct fh_items shape_of_gamma(fh_value gamma)
{
    return (struct fh_items){"the shape of gamma", gamma->view.rank, {gamma->view.dims}};
}

/* `rstd` may lack the axes that are normalised, as llama.cpp's does. */
static fh_value with_kept_axes(struct fh_call *call, fh_value rstd, fh_value x, fh_value gamma)
{
    int rank = rstd->view.rank;
    if (rank + gamma->view.rank != x->view.rank ||
        memcmp(rstd->view.dims, x->view.dims, (size_t)rank * sizeof *x->view.dims) != 0)
        return rstd;
    for (; rank < x->view.rank; rank++)
        rstd = fh_with_axis_at(call, rstd, rank);
    return rstd;
}

static int rms_normalise(struct fh_call *call, fh_value x, fh_value gamma, double epsilon,
                         fh_value out, fh_value rstd)
{
    FH_TRY(fh_check_dtype(call, rstd, FH_F32));
    FH_TRY(fh_check_case(call, "a gamma of another dtype than x",
                         gamma->view.dtype == ACL_FLOAT && x->view.dtype != ACL_FLOAT, NULL));
    if (x->view.rank > 0 && x->view.count > 0)
        FH_TRY(fh_check_quantity(call, "the number of bytes in the last axis",
                                 x->view.dims[x->view.rank - 1] * x->view.width));
    return normalise(call, FH_RMS_NORM, x, shape_of_gamma(gamma), epsilon,
                     (struct fh_norm_operands){gamma, .rstd = with_kept_axes(call, rstd, x, gamma)},
                     out);
}

FH_OPERATOR(aclnnRmsNorm, ("aclnn_rms_norm.h", FH_FLT), FH_IN(x), FH_IN(gamma),
            FH_PLAIN(double, epsilon), FH_CONST_OUT(yOut), FH_CONST_OUT(rstdOut))
{
    return rms_normalise(call, x, gamma, epsilon, yOut, rstdOut);
}

/* The sum is rounded to xOut's dtype before it is normalised. */
FH_OPERATOR(aclnnAddRmsNorm, ("aclnn_add_rms_norm.h", FH_FLT), FH_IN(x1), FH_IN(x2), FH_IN(gamma),
            FH_PLAIN(double, epsilon), FH_CONST_OUT(yOut), FH_CONST_OUT(rstdOut),
            FH_CONST_OUT(xOut))
{
    FH_TRY(fh_check_kept_dtype(call, x1, xOut));
    FH_TRY(fh_check_same_dtype(x2, x1));
    FH_TRY(fh_check_same_shape(xOut, x1));
    FH_TRY(fh_check_broadcasts_to(x2, x1->name, x1->view.rank, x1->view.dims));
    FH_TRY(fh_check_outputs_apart(rstdOut, xOut));
    fh_value sum = fh_store(call, xOut, fh_map(call, FH_ADD, x1->view.dtype, x1, x2));
    return rms_normalise(call, sum, gamma, epsilon, yOut, rstdOut);
}

/* With g = dy * weight, dx = (g - mean(g) - x_hat * mean(g * x_hat)) * rstd. An RMS norm has no
 * mean, and so no mean(g). */
static void decompose_gradients(struct fh_call *call, const struct fh_step *step,
                                const fh_value *operands)
{
    const aclDataType dtype = ACL_FLOAT;
    fh_value dx = operands[FH_NORM_GRAD_INPUT], dweight = operands[FH_NORM_GRAD_WEIGHT],
             dbias = operands[FH_NORM_GRAD_BIAS], dy = operands[FH_NORM_GRAD_OUTPUT],
             x = operands[FH_NORM_INPUT], weight = operands[FH_NORM_WEIGHT],
             mean = operands[FH_NORM_MEAN], rstd = operands[FH_NORM_RSTD];
    /* The statistics of an empty input need not broadcast to it. */
    fh_value x_hat =
        x->view.count == 0 ? x : FH_OF(STANDARDISE, x, mean ? mean : FH_NUMBER(0), rstd);
    if (dbias)
        fh_store(call, fh_with_rank(call, dbias, x->view.rank),
                 fh_reduce(call, FH_SUM, dtype, dy, ~step->axes));
    if (dweight)
        fh_store(call, fh_with_rank(call, dweight, x->view.rank),
                 fh_reduce(call, FH_SUM, dtype, FH_OF(MUL, dy, x_hat), ~step->axes));
    if (!dx || x->view.count == 0)
        return;
    fh_value g = FH_OF(MUL, dy, weight ? weight : FH_NUMBER(1)),
             centred = mean ? FH_OF(SUB, g, fh_reduce(call, FH_MEAN, dtype, g, step->axes)) : g,
             projection = fh_reduce(call, FH_MEAN, dtype, FH_OF(MUL, g, x_hat), step->axes);
    fh_store(call, dx, FH_OF(MUL, FH_OF(SUB_SCALED, centred, x_hat, projection), rstd));
}

FH_OPERATOR(aclnnRmsNormGrad, ("aclnn_rms_norm_grad.h", FH_FLT), FH_IN(dy), FH_IN(x), FH_IN(rstd),
            FH_IN(gamma), FH_CONST_OUT(dxOut), FH_CONST_OUT(dgammaOut))
{
    unsigned axes;
    rstd = with_kept_axes(call, rstd, x, gamma);
    FH_TRY(fh_check_kept_dtype(call, dy, x));
    FH_TRY(fh_check_same_dtype(dxOut, x));
    FH_TRY(fh_check_same_shape(dy, x));
    FH_TRY(fh_check_same_shape(dxOut, x));
    FH_TRY(find_normalised_axes(x, shape_of_gamma(gamma), &axes));
    FH_TRY(check_parameter(call, gamma, x, shape_of_gamma(gamma)));
    FH_TRY(check_parameter(call, dgammaOut, x, shape_of_gamma(gamma)));
    FH_TRY(check_statistic(call, rstd, x, axes));
    fh_store_norm_gradients(call, FH_RMS_NORM_GRADIENT, axes, FH_VALUES(dxOut, dgammaOut, NULL),
                            FH_VALUES(dy, x, gamma, NULL, rstd), decompose_gradients);
    return 0;
}

/* An output that the mask leaves out may be NULL, and is not written. */
FH_OPERATOR(aclnnLayerNormBackward, ("aclnn_layer_norm_backward.h", FH_FLT), FH_IN(gradOut),
            FH_IN(input), FH_INTEGERS(normalizedShape), FH_IN(mean), FH_IN(rstd),
            FH_OPTIONAL_IN(weightOptional), FH_OPTIONAL_IN(biasOptional), FH_BOOLS(outputMask),
            FH_OPTIONAL_OUT(gradInputOut), FH_OPTIONAL_OUT(gradWeightOut),
            FH_OPTIONAL_OUT(gradBiasOut))
{
    unsigned axes;
    FH_TRY(fh_check_kept_dtype(call, gradOut, input));
    FH_TRY(fh_check_same_shape(gradOut, input));
    FH_TRY(find_normalised_axes(input, normalizedShape, &axes));
    FH_TRY(check_statistic(call, mean, input, axes));
    FH_TRY(check_statistic(call, rstd, input, axes));
    FH_TRY(fh_apply_output_mask(outputMask, 3,
                                (struct fh_masked_output[]){FH_MASKED(gradInputOut),
                                                            FH_MASKED(gradWeightOut),
                                                            FH_MASKED(gradBiasOut)}));
    FH_TRY(fh_check_dtype(call, gradInputOut, FH_DTYPE(input->view.dtype)));
    FH_TRY(fh_check_same_shape(gradInputOut, input));
    struct fh_list parameters = FH_VALUES(weightOptional, biasOptional, gradWeightOut, gradBiasOut);
    for (int i = 0; i < parameters.size; i++)
        FH_TRY(check_parameter(call, parameters.items[i], input, normalizedShape));
    fh_store_norm_gradients(
        call, FH_LAYER_NORM_GRADIENT, axes, FH_VALUES(gradInputOut, gradWeightOut, gradBiasOut),
        FH_VALUES(gradOut, input, weightOptional, mean, rstd), decompose_gradients);
    return 0;
}
