/* The steps that work on the last one to three axes of images and signals. */
#pragma once

#include "base/integers.h"
#include "plan/view.h"

enum { FH_SPATIAL_AXES = 3 };

/* Along each of the last `rank` axes. The padding is at both ends. The operands' shapes give the
 * number of windows, so PyTorch's ceil_mode and output_padding are not needed. */
struct fh_sliding_window {
    int rank;
    int32_t kernel[FH_SPATIAL_AXES], stride[FH_SPATIAL_AXES];
    int32_t padding[FH_SPATIAL_AXES], dilation[FH_SPATIAL_AXES];
};

/* A convolution of a padded image, as an implicit GEMM: out[n, g, o, p] = bias[g, o] + the sum of
 * weight[g, o, c, k] * input[n, g, c, p * stride + k * dilation], where p and k have three axes.
 * With a negative dilation the last k comes first in the input. The input is FLOAT, and the others
 * are any of the three floats. The optional bias has the output's rank.
 *
 * The GEMM's K runs over c and k in the order of the weights, and is cut into blocks. Each block is
 * summed by fused multiply-adds, and then added to the accumulator. */
struct fh_implicit_gemm {
    int64_t strides[FH_SPATIAL_AXES], dilations[FH_SPATIAL_AXES];
};

enum { FH_CONV_INPUT = 1, FH_CONV_WEIGHT, FH_CONV_BIAS };
enum { FH_GROUP_AXIS = 1, FH_CHANNEL_AXIS, FH_FIRST_SPATIAL_AXIS, FH_CONVOLUTION_RANK = 6 };
/* Its layouts: the GEMM's M (n and p) in the output and the input, and its K in the weights and the
 * input. */
enum { FH_CONV_M, FH_CONV_K };
enum { FH_CONV_MAX_K_BLOCK = 256 };

static inline int64_t fh_conv_k_block(int64_t k)
{
    return fh_round_up(fh_divide_up(k, fh_divide_up(k, FH_CONV_MAX_K_BLOCK)), 16);
}

/* The address of the input's element for the first M and the first K. */
static inline const char *fh_convolution_origin(const struct fh_implicit_gemm *convolution,
                                                const struct fh_view *input,
                                                const struct fh_view *filters)
{
    const char *origin = fh_view_data(input);
    for (int i = 0, axis = FH_FIRST_SPATIAL_AXIS; i < FH_SPATIAL_AXES; i++, axis++)
        origin += fh_max(0, -convolution->dilations[i]) * (filters->dims[axis] - 1) *
                  input->strides[axis] * input->width;
    return origin;
}

/* One pass of a separable filter, in FLOAT or DOUBLE. Along one axis, each element of the output is
 * made from its taps, which are elements of the input. The taps are a sparse matrix in CSR form:
 * those of element i are from bounds[i] to bounds[i + 1] in the sources and the weights.
 *
 * The element is their weighted sum, in order, or else their maximum. A maximum has an INT32 index:
 * its source times `index_scale`, plus its index from the earlier pass if there was one. The layout
 * has the other axes. */
struct fh_resampling {
    int axis;
    bool takes_max;
    int32_t index_scale;
};

enum { FH_RESAMPLE_INPUT = 1, FH_TAP_BOUNDS, FH_TAP_SOURCES, FH_TAP_WEIGHTS };
enum { FH_MAX_INDICES = FH_TAP_WEIGHTS, FH_EARLIER_INDICES };

/* As in PyTorch, the first of equals wins, and the last NaN. The macro serves scalars and
 * vectors. */
#define FH_IS_NEW_MAX(value, index, best, best_index)                                              \
    (((value) > (best)) | (((value) == (best)) & ((index) < (best_index))) |                       \
     (((value) != (value)) & (((best) == (best)) | ((index) > (best_index)))))
