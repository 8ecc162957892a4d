/* The builders of resamplings. Each works on a value's last axes, one after another. */
#pragma once

#include "ops/core/spatial_axes.h"

void fh_add_tap(struct fh_taps *taps, int64_t input, double weight);

/* Each output is its one tap. For any dtype. */
fh_value fh_picked(struct fh_call *call, fh_value value, const struct fh_axes *axes);
/* Each is the weighted sum of its taps, in the dtype that the value's computes in. */
fh_value fh_weighed(struct fh_call *call, fh_value value, const struct fh_axes *axes);
/* The gradient of either: from the outputs to the inputs. */
fh_value fh_weighed_back(struct fh_call *call, fh_value gradient, const struct fh_axes *axes);
/* Each is the greatest of its taps, of which it has some, in rising order. Its INT32 position
 * counts through the spatial axes, whose elements that type can number, and is written when the
 * value is made. */
fh_value fh_greatest(struct fh_call *call, fh_value value, const struct fh_axes *axes,
                     fh_value *positions);
