/* All the gradients of a norm along the step's `axes`, from the statistics that it saved. */
#pragma once

/* Any of the gradients may be absent, and so may the weight and an RMS norm's mean. Every operand
 * is dense. The parameters and statistics broadcast to the input. A group norm's input is [N,
 * groups, C / groups, ...]. */
enum {
    FH_NORM_GRAD_INPUT,
    FH_NORM_GRAD_WEIGHT,
    FH_NORM_GRAD_BIAS,
    FH_NORM_GRAD_OUTPUT,
    FH_NORM_INPUT,
    FH_NORM_WEIGHT,
    FH_NORM_MEAN,
    FH_NORM_RSTD,
};

enum fh_norm_gradient {
    FH_LAYER_NORM_GRADIENT,
    FH_RMS_NORM_GRADIENT,
    FH_GROUP_NORM_GRADIENT,
    FH_BATCH_NORM_GRADIENT,
    FH_FROZEN_BATCH_NORM_GRADIENT, /* outside training, where the statistics are constants */
};
