/* A whole convolution, or one of its gradients, on the caller's own tensors. */
#pragma once

#include "plan/spatial.h"

/* Of y = conv(x, w) + bias, where x and y are [N, C, ...] and w is [C of y, C of x / groups, ...].
 * Each is any of the three floats. The comments give the operands, and the bias may be absent. */
enum fh_convolution_direction {
    FH_CONV_FORWARD,         /* y, x, w, bias */
    FH_CONV_INPUT_GRADIENT,  /* x, y, w, bias; it is also the transposed convolution */
    FH_CONV_WEIGHT_GRADIENT, /* w, x, y */
};

struct fh_convolution {
    enum fh_convolution_direction direction;
    int32_t groups;
    struct fh_sliding_window window;
};
