/* The builders of a convolution and of its two gradients, which are all one kind of step.
 *
 * Images are [N, G, C, D, H, W] and filters [G, O, C, D, H, W], so there are three axes. Their
 * `inputs` are the sizes of the image that windows lie on, and their `outputs` count windows. A
 * bias is optional, and is [1, G, O, 1, 1, 1]. */
#pragma once

#include "ops/core/spatial_axes.h"

void fh_store_convolved(struct fh_call *call, fh_value out, fh_value image, fh_value filters,
                        fh_value bias, const struct fh_axes *axes);
/* The transpose of that, from an element for each window to the image. */
void fh_store_deconvolved(struct fh_call *call, fh_value image, fh_value windows, fh_value filters,
                          fh_value bias, const struct fh_axes *axes);
void fh_store_filter_gradient(struct fh_call *call, fh_value filters, fh_value image,
                              fh_value windows, const struct fh_axes *axes);
