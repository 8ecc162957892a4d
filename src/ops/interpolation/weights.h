/* The taps of the interpolations. Source coordinates are rounded as PyTorch rounds them. */
#pragma once

#include "ops/core/resample.h"

enum fh_interpolation {
    FH_NEAREST,
    FH_NEAREST_EXACT,
    FH_LINEAR,
    FH_CUBIC,
    FH_ANTIALIASED_LINEAR, /* these two widen their filters to shrink an image */
    FH_ANTIALIASED_CUBIC,
};

/* Sets the taps of an axis whose sizes are known. A scale that is not positive means their
 * ratio. */
void fh_interpolate_axis(struct fh_axis *axis, enum fh_interpolation interpolation,
                         bool aligns_corners, double scale);
