/* The gradients of the activations that are formulas. */
#include "ops/core/expressions.h"

static int store_formula(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                         fh_value out)
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, inputs, out, &dtype));
    fh_store(call, out, fh_map_list(call, formula, dtype, inputs));
    return 0;
}

FH_OPERATOR(aclnnThresholdBackward, ("aclnn_threshold_backward.h", FH_ON_FLOATS | FH_INT),
            FH_IN(gradOutput), FH_IN(self), FH_SCALAR(threshold), FH_OUT(out))
{
    if (!fh_dtype_in(gradOutput->view.dtype, FH_INT))
        return store_formula(call, FH_THRESHOLD_GRADIENT, FH_VALUES(gradOutput, self, threshold),
                             out);
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(gradOutput, self, threshold), out, &dtype));
    fh_store(call, out,
             fh_map(call, FH_SELECT, gradOutput->view.dtype,
                    fh_map(call, FH_LE, ACL_DOUBLE, self, threshold), FH_NUMBER(0), gradOutput));
    return 0;
}

FH_OPERATOR(aclnnSigmoidBackward, ("aclnn_sigmoid_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(output), FH_OUT(gradInput))
{
    return store_formula(call, FH_SIGMOID_GRADIENT, FH_VALUES(gradOutput, output), gradInput);
}

FH_OPERATOR(aclnnTanhBackward, ("aclnn_tanh_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(output), FH_OUT(gradInput))
{
    return store_formula(call, FH_TANH_GRADIENT, FH_VALUES(gradOutput, output), gradInput);
}

FH_OPERATOR(aclnnSiluBackward, ("aclnn_silu_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_OUT(gradInput))
{
    return store_formula(call, FH_SILU_GRADIENT, FH_VALUES(gradOutput, self), gradInput);
}

/* Of the tanh form, which aclnnGelu is. */
FH_OPERATOR(aclnnGeluBackward, ("aclnn_gelu_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_OUT(gradInput))
{
    return store_formula(call, FH_GELU_TANH_GRADIENT, FH_VALUES(gradOutput, self), gradInput);
}

FH_OPERATOR(aclnnGeluBackwardV2, ("aclnn_gelu_backward_v2.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_STRING(approximate), FH_OUT(gradInput))
{
    bool is_tanh = strcmp(approximate, "tanh") == 0;
    if (!is_tanh && strcmp(approximate, "none") != 0)
        return FH_REFUSE("approximate is \"%.32s\"; it must be \"none\" or \"tanh\"", approximate);
    return store_formula(call, is_tanh ? FH_GELU_TANH_GRADIENT : FH_GELU_ERF_GRADIENT,
                         FH_VALUES(gradOutput, self), gradInput);
}

FH_OPERATOR(aclnnHardtanhBackward, ("aclnn_hardtanh_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_SCALAR(min), FH_SCALAR(max), FH_OUT(out))
{
    return store_formula(call, FH_CLAMP_GRADIENT, FH_VALUES(gradOutput, self, min, max), out);
}

FH_OPERATOR(aclnnHardswishBackwardV2, ("aclnn_hardswish_backward_v2.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_OUT(out))
{
    return store_formula(call, FH_HARDSWISH_GRADIENT, FH_VALUES(gradOutput, self), out);
}

/* At -3 and 3 this one has the slope of the curved part. */
FH_OPERATOR(aclnnHardswishBackward, ("aclnn_hardswish_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(gradOutput, self), out, &dtype));
    fh_value curved =
        FH_OF(MUL, gradOutput, FH_OF(ADD_SCALED, FH_NUMBER(0.5), self, FH_NUMBER(1.0 / 3)));
    fh_value is_corner = FH_OF(EQ, FH_OF(ABS, self), FH_NUMBER(3));
    fh_store(call, out,
             FH_OF(SELECT, is_corner, curved, FH_OF(HARDSWISH_GRADIENT, gradOutput, self)));
    return 0;
}

FH_OPERATOR(aclnnHardsigmoidBackward, ("aclnn_hardsigmoid_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(gradOutput, self), out, &dtype));
    fh_value sloped = FH_OF(DIV, gradOutput, FH_NUMBER(6));
    fh_store(call, out,
             FH_OF(SELECT, FH_OF(LT, FH_OF(ABS, self), FH_NUMBER(3)), sloped, FH_NUMBER(0)));
    return 0;
}

/* With a negative factor, a result does not tell which side of 0 it came from. */
static int check_invertible(const struct fh_call *call, fh_value factor, bool is_result)
{
    FH_TRY(fh_check_real_scalars(call, FH_VALUES(factor)));
    if (is_result && fh_scalar_number(factor).real < 0)
        return FH_REFUSE(
            "%s is %s; it must not be negative if the gradient is taken from the result",
            factor->name, fh_scalar_text(factor).chars);
    return 0;
}

FH_OPERATOR(aclnnLeakyReluBackward, ("aclnn_leaky_relu_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_SCALAR(negativeSlope), FH_PLAIN(bool, selfIsResult),
            FH_OUT(out))
{
    FH_TRY(check_invertible(call, negativeSlope, selfIsResult));
    return store_formula(call, FH_LEAKY_GRADIENT, FH_VALUES(gradOutput, self, negativeSlope), out);
}

FH_OPERATOR(aclnnEluBackward, ("aclnn_elu_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_SCALAR(alpha), FH_SCALAR(scale), FH_SCALAR(inputScale), FH_PLAIN(bool, isResult),
            FH_IN(selfOrResult), FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(gradOutput, selfOrResult, alpha, scale, inputScale),
                               gradInput, &dtype));
    FH_TRY(check_invertible(call, alpha, isResult));
    fh_value depth = FH_OF(MUL, alpha, scale);
    fh_value curve = isResult ? FH_OF(ADD, selfOrResult, depth)
                              : FH_OF(MUL, FH_OF(EXP, FH_OF(MUL, selfOrResult, inputScale)), depth);
    fh_value slope =
        FH_OF(SELECT, FH_OF(LE, selfOrResult, FH_NUMBER(0)), FH_OF(MUL, curve, inputScale), scale);
    fh_store(call, gradInput, FH_OF(MUL, gradOutput, slope));
    return 0;
}

FH_OPERATOR(aclnnSoftplusBackward, ("aclnn_softplus_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_SCALAR(beta), FH_SCALAR(threshold), FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(
        fh_check_expression(call, FH_VALUES(gradOutput, self, beta, threshold), gradInput, &dtype));
    fh_value scaled = FH_OF(MUL, self, beta), soft = FH_OF(MUL, gradOutput, FH_OF(SIGMOID, scaled));
    fh_store(call, gradInput, FH_OF(SELECT, FH_OF(GT, scaled, threshold), gradOutput, soft));
    return 0;
}

FH_OPERATOR(aclnnLogSoftmaxBackward, ("aclnn_logsoftmax_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(output), FH_PLAIN(int64_t, dim), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(gradOutput, output), out, &dtype));
    int axis;
    FH_TRY(fh_check_same_shape(output, gradOutput));
    FH_TRY(fh_find_axis("dim", dim, output->view.rank, &axis));
    fh_value sums = fh_reduce(call, FH_SUM, dtype, gradOutput, 1U << axis);
    fh_store(call, out, FH_OF(SUB, gradOutput, FH_OF(MUL, FH_OF(EXP, output), sums)));
    return 0;
}
