/* The taps of the interpolations. Places in the input are rounded as PyTorch rounds them. */
#pragma once

#include "ops/core/resample.h"

enum fh_interpolation {
    FH_NEAREST,
    FH_NEAREST_EXACT,
    FH_LINEAR,
    FH_CUBIC,
    FH_SMOOTH_LINEAR, /* these two widen their filters when they shrink an image */
    FH_SMOOTH_CUBIC,
};

/* For an axis that has its outputs. A scale that is not positive is the ratio of the sizes. */
void fh_interpolate_axis(struct fh_axis *axis, enum fh_interpolation interpolation,
                         bool aligns_corners, double scale);
