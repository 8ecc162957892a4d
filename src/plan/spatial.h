/* The steps that work on the last one to three axes of images and signals. */
#pragma once

#include "base/integers.h"
#include "plan/view.h"

enum { FH_SPATIAL_AXES = 3 };

/* out[n, g, o, p] = bias[g, o] + the sum of weight[g, o, c, k] * input[n, g, c, p * stride +
 * k * dilation], where p and k have three axes. With a negative dilation the last k comes first in
 * the input. The input is FLOAT and holds any padding, and the others are any of the three floats.
 * The optional bias has the output's rank.
 *
 * The terms are in the order of the weights, and are cut into sections. Each is a chain of fused
 * multiply-adds, which is then added to the total. */
struct fh_convolution {
    int64_t strides[FH_SPATIAL_AXES], dilations[FH_SPATIAL_AXES];
};

enum { FH_CONVOLVED = 1, FH_FILTERS, FH_FILTER_BIAS };
enum { FH_GROUP_AXIS = 1, FH_CHANNEL_AXIS, FH_FIRST_SPATIAL_AXIS, FH_CONVOLUTION_RANK = 6 };
/* Its layouts: of n and p for the output and the input, and of c and k for the input and weights.
 */
enum { FH_PLACES, FH_TERMS };
enum { FH_MOST_CONVOLVED_TERMS = 256 };

static inline int64_t fh_convolution_section(int64_t terms)
{
    return fh_round_up(fh_divide_up(terms, fh_divide_up(terms, FH_MOST_CONVOLVED_TERMS)), 16);
}

/* Where the first term of the first place is. */
static inline const char *fh_convolution_origin(const struct fh_convolution *convolution,
                                                const struct fh_view *input,
                                                const struct fh_view *filters)
{
    const char *origin = fh_view_data(input);
    for (int i = 0, axis = FH_FIRST_SPATIAL_AXIS; i < FH_SPATIAL_AXES; i++, axis++)
        origin += fh_max(0, -convolution->dilations[i]) * (filters->dims[axis] - 1) *
                  input->strides[axis] * input->width;
    return origin;
}

/* Along one axis, each element of the output is made from its taps: elements of the input, of the
 * same FLOAT or DOUBLE. Those of element i are from bounds[i] to bounds[i + 1] in the sources.
 *
 * It is their weighted sum, in order, or else the greatest of them. That has an INT32 position,
 * which is its source times `position_scale`, plus its earlier position if there are any. The
 * layout has the other axes. */
struct fh_resampling {
    int axis;
    bool takes_greatest;
    int32_t position_scale;
};

enum { FH_RESAMPLED = 1, FH_TAP_BOUNDS, FH_TAP_SOURCES, FH_TAP_WEIGHTS };
enum { FH_POSITIONS = FH_TAP_WEIGHTS, FH_EARLIER_POSITIONS };

/* As in PyTorch: the first of equals, and the last NaN. It is a macro because it serves two types.
 */
#define FH_TAKES_OVER(value, position, best, best_position)                                        \
    (((value) > (best)) | (((value) == (best)) & ((position) < (best_position))) |                 \
     (((value) != (value)) & (((best) == (best)) | ((position) > (best_position)))))
