/* The builders of separable filters, which serve interpolation, pooling and padding. Each works on
 * a value's last axes, one after another. A tap is an input element that an output is made from. */
#pragma once

#include "ops/core/spatial_axes.h"

void fh_add_tap(struct fh_taps *taps, int64_t input, double weight);

/* Each output is a copy of its one tap. For any dtype. */
fh_value fh_resample_nearest(struct fh_call *call, fh_value value, const struct fh_axes *axes);
/* Each output is the weighted sum of its taps, in at least FLOAT. */
fh_value fh_resample(struct fh_call *call, fh_value value, const struct fh_axes *axes);
/* The gradient of either: from the outputs to the inputs. */
fh_value fh_resample_backward(struct fh_call *call, fh_value gradient, const struct fh_axes *axes);
/* Each output is the maximum of its taps, of which it has some, in rising order. The optional
 * indices count through the spatial axes, which have at most INT32_MAX elements together. */
void fh_store_resampled_max(struct fh_call *call, fh_value out, fh_value indices, fh_value value,
                            const struct fh_axes *axes);
