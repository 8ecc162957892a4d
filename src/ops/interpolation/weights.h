/* The taps of the interpolations. Source coordinates are rounded as PyTorch rounds them. */
#pragma once

#include "ops/core/resample.h"

struct fh_scaling fh_scaling_of(const struct fh_axis *axis);
/* The axis whose taps are those of a step. */
struct fh_axis fh_interpolated_axis(const struct fh_line_interpolation *step, int64_t outputs);

/* Sets the taps of an axis whose sizes are known. A scale that is not positive means their
 * ratio. */
void fh_interpolate_axis(struct fh_axis *axis, enum fh_interpolation interpolation,
                         bool aligns_corners, double scale);
