/* A step of AdamW or SGD, and the scaling of a loss in mixed precision. */
#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

static int check_decay(const char *name, float decay)
{
    return decay >= 0 && decay < 1 ? 0 : FH_REFUSE("%s is %g; it must be in [0, 1)", name, decay);
}

/* 1 - decay^steps: how much of a mean that started at 0 is real. */
static fh_value real_share(struct fh_call *call, float decay, fh_value steps)
{
    return fh_map(call, FH_SUB, ACL_DOUBLE, fh_integer(call, 1),
                  fh_map(call, FH_POW, ACL_DOUBLE, fh_double(call, decay), steps));
}

/* `step` counts the steps before this one. */
FH_OPERATOR(aclnnApplyAdamWV2, ("aclnn_apply_adam_w_v2.h", FH_FLT), FH_INOUT(varRef),
            FH_INOUT(mRef), FH_INOUT(vRef),
            FH_TENSOR(maxGradNormOptionalRef, aclTensor *, FH_READ | FH_WRITE | FH_OPTIONAL),
            FH_IN(grad), FH_IN(step), FH_PLAIN(float, lr), FH_PLAIN(float, beta1),
            FH_PLAIN(float, beta2), FH_PLAIN(float, weightDecay), FH_PLAIN(float, eps),
            FH_PLAIN(bool, amsgrad), FH_PLAIN(bool, maximize))
{
    fh_value max_square = maxGradNormOptionalRef;
    struct fh_list tensors = FH_VALUES(varRef, mRef, vRef, max_square, grad);
    for (int i = 0; i < tensors.size; i++) {
        FH_TRY(fh_check_dtype(call, tensors.items[i], call->info->dtypes));
        FH_TRY(fh_check_same_shape(tensors.items[i], varRef));
    }
    FH_TRY(fh_find_number(call, &step, FH_F32 | FH_I64));
    FH_TRY(check_decay("beta1", beta1));
    FH_TRY(check_decay("beta2", beta2));
    if (amsgrad && !max_square)
        return FH_FAIL(ACLNN_ERR_PARAM_NULLPTR,
                       "maxGradNormOptionalRef is NULL, but amsgrad needs it");

    /* Both corrections of the bias go into the rate and the epsilon, which are single numbers. */
    fh_value steps = fh_map(call, FH_ADD, ACL_DOUBLE, step, fh_integer(call, 1));
    fh_value root = fh_map(call, FH_SQRT, ACL_DOUBLE, real_share(call, beta2, steps));
    fh_value rate = fh_map(call, FH_DIV, ACL_DOUBLE, root, real_share(call, beta1, steps));
    rate = fh_map(call, FH_MUL, ACL_FLOAT, rate, fh_double(call, lr));
    fh_value epsilon = fh_map(call, FH_MUL, ACL_FLOAT, root, fh_double(call, eps));

    fh_value downhill = maximize ? fh_map(call, FH_NEG, grad->view.dtype, grad) : grad;
    fh_value mean = fh_store(
        call, mRef, fh_map(call, FH_LERP, ACL_FLOAT, mRef, downhill, fh_double(call, 1.0 - beta1)));
    fh_value square = fh_store(
        call, vRef, fh_map(call, FH_MEAN_SQUARE, ACL_FLOAT, vRef, grad, fh_double(call, beta2)));
    if (amsgrad)
        square =
            fh_store(call, max_square, fh_map(call, FH_MAXIMUM, ACL_FLOAT, max_square, square));
    fh_value decay = fh_double(call, 1 - (double)lr * weightDecay);
    fh_store(call, varRef,
             fh_map(call, FH_ADAM_STEP, ACL_FLOAT, varRef, mean, square, decay, rate, epsilon));
    return 0;
}

/* With a scale, the gradients are also divided by it in place. */
FH_OPERATOR(aclnnFusedSgd, ("aclnn_fused_sgd.h", FH_FLT), FH_LIST_INOUT(paramsRef),
            FH_LIST_INOUT(gradsRef), FH_LIST_INOUT(momentumBufferListRef),
            FH_OPTIONAL_IN(gradScaleOptional), FH_PLAIN(float, weightDecay),
            FH_PLAIN(float, momentum), FH_PLAIN(float, lr), FH_PLAIN(float, dampening),
            FH_PLAIN(bool, nesterov), FH_PLAIN(bool, maximize), FH_PLAIN(bool, isFirstStep))
{
    const aclDataType dtype = ACL_FLOAT;
    FH_TRY(fh_check_same_size(gradsRef, paramsRef));
    FH_TRY(fh_check_same_size(momentumBufferListRef, paramsRef));
    if (gradScaleOptional)
        FH_TRY(fh_find_number(call, &gradScaleOptional, FH_FLT));
    for (int64_t i = 0; i < paramsRef.size; i++) {
        fh_value weights = paramsRef.items[i], slope = gradsRef.items[i],
                 buffer = momentumBufferListRef.items[i];
        FH_TRY(fh_check_kept_dtype(call, weights, slope));
        FH_TRY(fh_check_same_dtype(buffer, weights));
        FH_TRY(fh_check_same_shape(slope, weights));
        FH_TRY(fh_check_same_shape(buffer, weights));
        if (gradScaleOptional)
            slope = fh_store(call, slope, FH_OF(DIV, slope, gradScaleOptional));
        if (maximize)
            slope = FH_OF(NEG, slope);
        if (weightDecay != 0)
            slope = FH_OF(ADD_SCALED, slope, weights, FH_NUMBER(weightDecay));
        fh_value speed = fh_materialise(
            call, isFirstStep ? slope
                              : FH_OF(ADD_SCALED, FH_OF(MUL, buffer, FH_NUMBER(momentum)), slope,
                                      FH_NUMBER(1.0 - dampening)));
        fh_store(call, buffer, speed);
        if (nesterov)
            speed = FH_OF(ADD_SCALED, slope, speed, FH_NUMBER(momentum));
        fh_store(call, weights, FH_OF(SUB_SCALED, weights, speed, FH_NUMBER(lr)));
    }
    return 0;
}

/* `foundInf` becomes 1 if a gradient has an infinity or a NaN, and else stays as it is. */
FH_OPERATOR(aclnnForeachNonFiniteCheckAndUnscale,
            ("aclnn_foreach_non_finite_check_and_unscale.h", FH_FLT), FH_LIST_INOUT(scaledGrads),
            FH_CONST_INOUT(foundInf), FH_IN(inScale))
{
    FH_TRY(fh_find_number(call, &foundInf, FH_F32));
    FH_TRY(fh_find_number(call, &inScale, FH_F32));
    fh_value found = foundInf;
    for (int64_t i = 0; i < scaledGrads.size; i++) {
        fh_value gradient = scaledGrads.items[i];
        FH_TRY(fh_check_listed(call, gradient));
        fh_value finite = fh_map(call, FH_IS_FINITE, gradient->view.dtype, gradient);
        finite = fh_as_one_element(
            call, fh_in_memory(call, fh_reduce(call, FH_MIN, ACL_BOOL, finite, ~0U)));
        found = fh_map(call, FH_SELECT, ACL_FLOAT, finite, found, fh_integer(call, 1));
        fh_store(call, gradient, fh_map(call, FH_MUL, ACL_FLOAT, gradient, inScale));
    }
    fh_store(call, foundInf, found);
    return 0;
}

FH_OPERATOR(aclnnAmpUpdateScale, ("aclnn_amp_update_scale.h", FH_FLT), FH_IN(currentScale),
            FH_IN(growthTracker), FH_IN(foundInf), FH_PLAIN(double, growthFactor),
            FH_PLAIN(double, backoffFactor), FH_PLAIN(int64_t, growthInterval),
            FH_CONST_OUT(updatedScale), FH_CONST_OUT(updatedGrowthTracker))
{
    aclDataType dtype = currentScale->view.dtype;
    FH_TRY(fh_find_number(call, &currentScale, call->info->dtypes));
    FH_TRY(fh_find_number(call, &growthTracker, FH_I32));
    FH_TRY(fh_find_number(call, &foundInf, FH_FLT));
    FH_TRY(fh_find_number(call, &updatedScale, FH_DTYPE(dtype)));
    FH_TRY(fh_find_number(call, &updatedGrowthTracker, FH_I32));

    fh_value zero = fh_integer(call, 0);
    fh_value has_failed = fh_map(call, FH_NE, ACL_FLOAT, foundInf, zero);
    fh_value successes = fh_map(call, FH_ADD, ACL_INT32, growthTracker, fh_integer(call, 1));
    fh_value is_due = fh_map(call, FH_EQ, ACL_INT64, successes, fh_integer(call, growthInterval));
    fh_value grown = fh_cast(
        call, fh_map(call, FH_MUL, ACL_DOUBLE, currentScale, fh_double(call, growthFactor)), dtype);
    fh_value shrunk =
        fh_map(call, FH_MUL, ACL_DOUBLE, currentScale, fh_double(call, backoffFactor));
    fh_value grows =
        fh_map(call, FH_LOGICAL_AND, ACL_BOOL, is_due, fh_map(call, FH_IS_FINITE, dtype, grown));
    fh_value restarts = fh_map(call, FH_LOGICAL_OR, ACL_BOOL, is_due, has_failed);
    fh_store(call, updatedScale,
             fh_map(call, FH_SELECT, dtype, has_failed, shrunk,
                    fh_map(call, FH_SELECT, dtype, grows, grown, currentScale)));
    fh_store(call, updatedGrowthTracker,
             fh_map(call, FH_SELECT, ACL_INT32, restarts, zero, successes));
    return 0;
}
