/* Activations that are expressions of several formulas, each with its gradient. */
#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

FH_OPERATOR(aclnnHardtanh, ("aclnn_hardtanh.h", FH_INT | FH_ON_FLOATS), FH_IN(self),
            FH_SCALAR(clipValueMin), FH_SCALAR(clipValueMax), FH_OUT(out))
{
    struct fh_list inputs = FH_VALUES(self, clipValueMin, clipValueMax);
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_real_scalars(call, inputs));
    return fh_compute(call, FH_CLAMP, self->view.dtype, inputs, out);
}
FH_IN_PLACE(aclnnInplaceHardtanh, aclnnHardtanh, FH_INOUT(selfRef), FH_SCALAR(clipValueMin),
            FH_SCALAR(clipValueMax))

FH_OPERATOR(aclnnCelu, ("aclnn_celu.h", FH_ON_FLOATS), FH_IN(self), FH_SCALAR(alpha), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(self, alpha), out, &dtype));
    if (fh_scalar_is(alpha, 0))
        return FH_REFUSE("alpha is 0; it must be any other number");
    fh_store(call, out, FH_OF(ELU, self, alpha, FH_NUMBER(1), FH_OF(RECIPROCAL, alpha)));
    return 0;
}
FH_IN_PLACE(aclnnInplaceCelu, aclnnCelu, FH_INOUT(selfRef), FH_SCALAR(alpha))

/* The value where self is more than `lambd` from 0, and else 0. */
static int store_outside(struct fh_call *call, fh_value value, fh_value self, fh_value lambd,
                         fh_value out)
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(value, self, lambd), out, &dtype));
    fh_value is_inside =
        fh_map(call, FH_LE, self->view.dtype, fh_map(call, FH_ABS, self->view.dtype, self), lambd);
    fh_store(call, out, FH_OF(SELECT, is_inside, FH_NUMBER(0), value));
    return 0;
}

FH_OPERATOR(aclnnHardshrink, ("aclnn_hardshrink.h", FH_ON_FLOATS), FH_IN(self), FH_SCALAR(lambd),
            FH_OUT(out))
{
    return store_outside(call, self, self, lambd, out);
}

FH_OPERATOR(aclnnSoftshrink, ("aclnn_softshrink.h", FH_ON_FLOATS), FH_IN(self), FH_SCALAR(lambd),
            FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(self, lambd), out, &dtype));
    if (!(fh_scalar_number(lambd).real >= 0))
        return FH_REFUSE("lambd is %s; it must not be negative", fh_scalar_text(lambd).chars);
    fh_store(call, out, FH_OF(SUB, self, FH_OF(CLAMP, self, FH_OF(NEG, lambd), lambd)));
    return 0;
}

FH_OPERATOR(aclnnHardshrinkBackward, ("aclnn_hardshrink_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_SCALAR(lambd), FH_OUT(gradInput))
{
    return store_outside(call, gradOutput, self, lambd, gradInput);
}

FH_OPERATOR(aclnnSoftshrinkBackward, ("aclnn_softshrink_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_SCALAR(lambd), FH_OUT(gradInput))
{
    return store_outside(call, gradOutput, self, lambd, gradInput);
}

/* tanh(log(1 + exp(x))) */
static fh_value mish_gate(struct fh_call *call, aclDataType dtype, fh_value x)
{
    return FH_OF(TANH, FH_OF(LOG1P, FH_OF(EXP, x)));
}

FH_OPERATOR(aclnnMish, ("aclnn_mish.h", FH_ON_FLOATS), FH_IN(self), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(self), out, &dtype));
    fh_store(call, out, FH_OF(MUL, self, mish_gate(call, dtype, self)));
    return 0;
}
FH_IN_PLACE(aclnnInplaceMish, aclnnMish, FH_INOUT(selfRef))

FH_OPERATOR(aclnnMishBackward, ("aclnn_mish_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(gradOutput, self), gradInput, &dtype));
    fh_value gate = mish_gate(call, dtype, self);
    fh_value bend = FH_OF(TANH_GRADIENT, FH_OF(SIGMOID, self), gate);
    fh_store(call, gradInput, FH_OF(MUL, gradOutput, FH_OF(ADD_SCALED, gate, self, bend)));
    return 0;
}

FH_OPERATOR(aclnnLogSigmoid, ("aclnn_logsigmoid.h", FH_ON_FLOATS), FH_IN(self), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(self), out, &dtype));
    fh_store(call, out, fh_log_sigmoid(call, dtype, self));
    return 0;
}

/* The gradient needs no buffer. One that is not empty gets exp(-|self|), as on PyTorch's CPU. */
static int check_buffer(const struct fh_call *call, fh_value buffer, fh_value self)
{
    FH_TRY(fh_check_listed(call, buffer));
    return buffer->view.count == 0 && buffer->view.rank == 1 ? 0
                                                             : fh_check_same_shape(buffer, self);
}

FH_OPERATOR(aclnnLogSigmoidForward, ("aclnn_logsigmoid.h", FH_ON_FLOATS), FH_IN(self), FH_OUT(out),
            FH_OUT(buffer))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(self), out, &dtype));
    FH_TRY(check_buffer(call, buffer, self));
    FH_TRY(fh_check_outputs_apart(buffer, out));
    if (buffer->view.count > 0)
        fh_store(call, buffer, FH_OF(EXP, FH_OF(NEG, FH_OF(ABS, self))));
    fh_store(call, out, fh_log_sigmoid(call, dtype, self));
    return 0;
}

FH_OPERATOR(aclnnLogSigmoidBackward, ("aclnn_logsigmoid_backward.h", FH_ON_FLOATS),
            FH_IN(gradOutput), FH_IN(self), FH_IN(buffer), FH_OUT(gradInput))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(gradOutput, self), gradInput, &dtype));
    FH_TRY(check_buffer(call, buffer, self));
    fh_store(call, gradInput, FH_OF(MUL, gradOutput, FH_OF(SIGMOID, FH_OF(NEG, self))));
    return 0;
}

/* A negative `eps` is none. */
FH_OPERATOR(aclnnLogit, ("aclnn_logit.h", FH_ON_FLOATS), FH_IN(input), FH_PLAIN(double, eps),
            FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(input), out, &dtype));
    fh_value x = input;
    if (eps >= 0) {
        fh_value most = FH_OF(SUB, FH_NUMBER(1), FH_NUMBER(eps));
        x = FH_OF(SELECT, FH_OF(LT, x, FH_NUMBER(eps)), FH_NUMBER(eps), FH_OF(MINIMUM, x, most));
    }
    fh_store(call, out, FH_OF(LOG, FH_OF(DIV, x, FH_OF(SUB, FH_NUMBER(1), x))));
    return 0;
}

FH_OPERATOR(aclnnLogitGrad, ("aclnn_logit_grad.h", FH_ON_FLOATS), FH_IN(x), FH_IN(dy),
            FH_PLAIN(double, eps), FH_OUT(dx))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(x, dy), dx, &dtype));
    fh_value least = FH_NUMBER(fmax(eps, 0)), most = FH_OF(SUB, FH_NUMBER(1), least);
    fh_value is_outside =
        fh_map(call, FH_LOGICAL_OR, ACL_BOOL, FH_OF(LT, x, least), FH_OF(GT, x, most));
    fh_value slope = FH_OF(DIV, dy, FH_OF(SIGMOID_GRADIENT, FH_NUMBER(1), x));
    fh_store(call, dx, FH_OF(SELECT, is_outside, FH_NUMBER(eps < 0 ? NAN : 0), slope));
    return 0;
}

/* Checks slopes, or their gradient: one for all, or one for each channel along axis 1. Gives them
 * the rank of self. */
static int find_slopes(struct fh_call *call, fh_value self, fh_value *slopes)
{
    fh_value given = *slopes;
    int64_t channels = self->view.rank > 1 ? self->view.dims[1] : 1;
    FH_TRY(fh_check_listed(call, given));
    struct fh_value_data *shaped = fh_derive(call, given);
    *slopes = shaped;
    shaped->view.rank = self->view.rank;
    for (int axis = 0; axis < self->view.rank; axis++) {
        shaped->view.dims[axis] = axis == 1 ? given->view.count : 1;
        shaped->view.strides[axis] = 0;
    }
    bool is_vector = given->view.count == 1;
    for (int axis = 0; axis < given->view.rank && !is_vector; axis++)
        if (given->view.dims[axis] == channels && given->view.count == channels) {
            is_vector = true;
            shaped->view.strides[1] = given->view.strides[axis];
        }
    return is_vector
               ? 0
               : FH_REFUSE("%s has shape %s; it must have 1 element, or %" PRId64 " along one axis",
                           given->name, fh_shape_text(given).chars, channels);
}

FH_OPERATOR(aclnnPrelu, ("aclnn_prelu.h", FH_ON_FLOATS), FH_IN(self), FH_IN(weight), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(find_slopes(call, self, &weight));
    FH_TRY(fh_check_expression(call, FH_VALUES(self, weight), out, &dtype));
    fh_store(call, out, FH_OF(LEAKY_RELU, self, weight));
    return 0;
}

FH_OPERATOR(aclnnPreluBackward, ("aclnn_prelu_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_IN(weight), FH_OUT(gradInput), FH_OUT(gradWeight))
{
    aclDataType dtype;
    FH_TRY(fh_check_same_shape(gradWeight, weight));
    FH_TRY(fh_check_outputs_apart(gradWeight, gradInput));
    FH_TRY(find_slopes(call, self, &weight));
    FH_TRY(find_slopes(call, self, &gradWeight));
    FH_TRY(fh_check_expression(call, FH_VALUES(gradOutput, self, weight), gradInput, &dtype));
    FH_TRY(fh_check_same_shape(gradOutput, self));
    fh_value terms =
        FH_OF(SELECT, FH_OF(GT, self, FH_NUMBER(0)), FH_NUMBER(0), FH_OF(MUL, gradOutput, self));
    fh_store(call, gradWeight,
             fh_reduce(call, FH_SUM, dtype, terms, weight->view.count == 1 ? ~0U : ~2U));
    fh_store(call, gradInput, FH_OF(LEAKY_GRADIENT, gradOutput, self, weight));
    return 0;
}

/* Only training writes the noise: each element's slope. */
FH_OPERATOR(aclnnRReluWithNoise, ("aclnn_rrelu_with_noise.h", FH_ON_FLOATS), FH_IN(self),
            FH_CONST_OUT(noise), FH_SCALAR(lower), FH_SCALAR(upper), FH_PLAIN(bool, training),
            FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset), FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_check_expression(call, FH_VALUES(self, lower, upper), out, &dtype));
    FH_TRY(fh_check_listed(call, noise));
    FH_TRY(fh_check_same_shape(noise, self));
    FH_TRY(fh_check_outputs_apart(noise, out));
    if (!(fh_scalar_number(lower).real <= fh_scalar_number(upper).real))
        return FH_REFUSE("lower is %s and upper is %s; they must be in order",
                         fh_scalar_text(lower).chars, fh_scalar_text(upper).chars);
    fh_value slope =
        FH_OF(UNIFORM,
              training ? fh_random(call, dtype, &self->view, (uint64_t)seed, (uint64_t)offset)
                       : FH_NUMBER(0.5),
              lower, upper);
    if (training)
        slope = fh_store(call, noise,
                         FH_OF(SELECT, FH_OF(LE, self, FH_NUMBER(0)), slope, FH_NUMBER(1)));
    fh_store(call, out, FH_OF(LEAKY_RELU, self, slope));
    return 0;
}
FH_IN_PLACE(aclnnInplaceRReluWithNoise, aclnnRReluWithNoise, FH_CONST_INOUT(self),
            FH_CONST_OUT(noise), FH_SCALAR(lower), FH_SCALAR(upper), FH_PLAIN(bool, training),
            FH_PLAIN(int64_t, seed), FH_PLAIN(int64_t, offset))

/* The first half of a tensor along an axis, and the second, which is the gate. */
static int find_halves(struct fh_call *call, fh_value whole, int64_t dim, fh_value *halves)
{
    int axis;
    FH_TRY(fh_check_rank(whole, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", dim, whole->view.rank, &axis));
    int64_t half = whole->view.dims[axis] / 2;
    if (whole->view.dims[axis] != 2 * half)
        return FH_REFUSE("%s has shape %s; its axis %d must have an even size", whole->name,
                         fh_shape_text(whole).chars, axis);
    for (int i = 0; i < 2; i++)
        halves[i] = fh_slice(call, whole, axis, i * half, half);
    return 0;
}

FH_OPERATOR(aclnnGlu, ("aclnn_glu.h", FH_ON_FLOATS), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_OUT(out))
{
    aclDataType dtype;
    fh_value halves[2];
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(find_halves(call, self, dim, halves));
    FH_TRY(fh_check_expression(call, FH_VALUES(halves[0]), out, &dtype));
    fh_store(call, out, FH_OF(MUL, halves[0], FH_OF(SIGMOID, halves[1])));
    return 0;
}

FH_OPERATOR(aclnnGluBackward, ("aclnn_glu_backward.h", FH_ON_FLOATS), FH_IN(gradOut), FH_IN(self),
            FH_PLAIN(int64_t, dim), FH_OUT(out))
{
    aclDataType dtype;
    fh_value halves[2], gradients[2];
    FH_TRY(fh_check_listed(call, gradOut));
    FH_TRY(fh_check_expression(call, FH_VALUES(self), out, &dtype));
    FH_TRY(find_halves(call, self, dim, halves));
    FH_TRY(find_halves(call, out, dim, gradients));
    FH_TRY(fh_check_shape(gradOut, self->view.rank, halves[0]->view.dims));
    fh_value gate = fh_materialise(call, FH_OF(SIGMOID, halves[1]));
    fh_store(call, gradients[1], FH_OF(SIGMOID_GRADIENT, FH_OF(MUL, gradOut, halves[0]), gate));
    fh_store(call, gradients[0], FH_OF(MUL, gradOut, gate));
    return 0;
}
