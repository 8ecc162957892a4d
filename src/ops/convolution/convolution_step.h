/* The builder of a convolution or of one of its gradients. See plan/convolution.h. */
#pragma once

#include "ops/core/spatial_axes.h"

void fh_store_convolution(struct fh_call *call, struct fh_convolution convolution, fh_value out,
                          struct fh_list inputs);
