/* The kernels that work on a patch of an image in scratch memory. There a cell is one vector, which
 * holds `lanes` channels of one position, so strides, padding and narrow images cost no lanes. */
#pragma once

#include "base/dtype.h"

/* Rows and columns of up to `lanes` channels of a tensor. Strides are in bytes. */
struct fh_patch {
    char *data;
    aclDataType dtype;
    int64_t channels, rows, columns;
    int64_t channel_stride, row_stride, column_stride;
};

enum { FH_DEPTHWISE_TILE = 9 };

/* Each lane alone: to[targets[i]] = the sum over k of weights[k] * from[windows[i] + taps[k]], by
 * fused multiply-adds, plus `addend`. Offsets are in floats. The windows go on to a multiple of
 * FH_DEPTHWISE_TILE. */
struct fh_depthwise_sums {
    const int32_t *targets, *windows, *taps;
    int64_t count, tap_count;
    const float *weights;
    const float *addend; /* one cell, or NULL to add to what the target holds */
};

/* The same sums for a dense rectangle of windows with no stride or dilation, whose filter is 3, 5
 * or 7 wide. A row of either side may be overrun by less than FH_DEPTHWISE_TILE cells. */
struct fh_sliding_sums {
    int64_t rows, columns, filter_rows, filter_columns;
    bool is_flipped; /* the first weight meets a window's last element */
    const float *weights, *addend;
};

/* Winograd's F(m x m, 3 x 3) is Y = A' [(G g G') * (B' d B)] A, for a filter g and a tile d. The
 * filter's gradient is G' [(A dY A') * (B' d B)] G. */
enum fh_winograd_transform {
    FH_WINOGRAD_INPUT,           /* B' d B */
    FH_WINOGRAD_FILTER,          /* G g G' */
    FH_WINOGRAD_OUTPUT,          /* A' M A */
    FH_WINOGRAD_OUTPUT_GRADIENT, /* A dY A' */
    FH_WINOGRAD_FILTER_GRADIENT, /* G' M G */
    FH_WINOGRAD_TRANSFORMS
};

/* Square matrices of cells. Steps are in floats. */
struct fh_squares {
    float *data;
    int64_t column_step, row_step, square_step;
    const float *addend; /* a cell that is added to each of a result's, or NULL */
};

/* False if it makes a result (Y or a filter's gradient) that is not finite. */
typedef bool (*fh_winograd_kernel)(const struct fh_squares *to, const struct fh_squares *from,
                                   int64_t count);

struct fh_patch_kernels {
    int lanes;
    /* `pitch` counts the cells from one row to the next. */
    void (*load)(float *cells, int64_t pitch, const struct fh_patch *patch);
    void (*store)(float *cells, int64_t pitch, const struct fh_patch *patch);
    void (*depthwise)(float *to, const float *from, const struct fh_depthwise_sums *sums);
    /* NULL where it would be no faster. */
    void (*slide)(float *to, const float *from, const struct fh_sliding_sums *sums);
    fh_winograd_kernel winograd[3][FH_WINOGRAD_TRANSFORMS]; /* for m = 1, 2 and 4 */
};
