/* The two passes of a norm's gradient over contiguous lines, in FLOAT.
 *
 * Below, x_hat = (x - mean) * rstd and g = dy * weight. */
#pragma once

#include "base/dtype.h"

/* Lines that share their statistics. The three tensors have one dtype and one layout. */
struct fh_gradient_lines {
    const char *dy, *x;
    char *dx; /* may be NULL */
    aclDataType dtype;
    int64_t length, count, pitch; /* the pitch is in bytes */
    float mean, rstd;
    float weight; /* for `apply`, where there are no `weights` */
    /* Each is NULL, or has an element for each of a line's, and goes on to a multiple of
     * FH_GRADIENT_LANES. The weights end with zeros. */
    const float *weights;
    float *weight_sums, *bias_sums;
};

/* Every instruction set has this many accumulators, and so gives the same bits. */
enum { FH_GRADIENT_LANES = 16 };

struct fh_gradient_sums {
    double g, g_x_hat;
};

/* dx = (g - shift - x_hat * projection) * scale, or g * scale if the statistics are frozen. */
struct fh_gradient_terms {
    float shift, projection, scale;
    bool is_frozen;
};

struct fh_norm_gradient_kernels {
    /* Adds to the sums. If there are weights, it also adds dy * x_hat to `weight_sums` and dy to
     * `bias_sums`. */
    void (*sum)(struct fh_gradient_sums *sums, const struct fh_gradient_lines *lines);
    void (*apply)(const struct fh_gradient_lines *lines, const struct fh_gradient_terms *terms);
};
