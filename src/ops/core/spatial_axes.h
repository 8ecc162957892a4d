/* What the operators on images and signals share: their last one to three axes, and how the
 * elements of an output come from those of an input along each. */
#pragma once

#include "ops/core/declare.h"
#include "ops/core/reshape.h"

struct fh_taps;

struct fh_axis {
    int64_t inputs, outputs;
    /* Calls fh_add_tap for each input that an output is made from. */
    void (*list)(const struct fh_axis *axis, int64_t output, struct fh_taps *taps);
    /* For windows and for padding. */
    int64_t kernel, stride, dilation, before, after;
    /* For interpolation: inputs for each output. For an average: a factor. */
    double scale;
    bool aligns_corners, is_single;
};

struct fh_axes {
    int count;
    struct fh_axis each[FH_SPATIAL_AXES];
};

/* The input is [N, C, ...] or, if `may_lack_batch`, [C, ...]. No spatial axis may be empty. Each
 * starts with as many outputs as inputs, and with a window of one. */
int fh_find_axes_of(fh_value input, int count, bool may_lack_batch, struct fh_axes *axes);

/* Reads a number for each axis, from an array that may also have one for all. */
int fh_read_numbers(struct fh_items array, int count, int64_t least, int64_t *numbers);

/* An array that is absent, or an empty stride, has its default. */
struct fh_window_arrays {
    struct fh_items kernel, stride, padding, dilation;
};
int fh_read_windows(struct fh_window_arrays arrays, struct fh_axes *axes);
/* Sets the outputs: how many windows fit the padded input. */
int fh_count_windows(fh_value input, bool ceil_mode, struct fh_axes *axes);
int fh_read_output_size(struct fh_items array, int64_t least, struct fh_axes *axes);
/* The same from the last sizes of an output. */
int fh_read_sizes_of(fh_value output, struct fh_axes *axes);

/* The windows as a step's plain parameters, and back. `output` has an element for each window. */
struct fh_sliding_window fh_window_of(const struct fh_axes *axes);
struct fh_axes fh_axes_of(const struct fh_sliding_window *window, fh_value image, fh_value output);

/* The output has the input's dtype and shape, but for those axes. */
int fh_check_spatial_output(const struct fh_call *call, fh_value input, const struct fh_axes *axes,
                            fh_value out);
/* For a gradient: gradInput is like the input, and gradOutput like that output. */
int fh_check_spatial_gradients(const struct fh_call *call, fh_value input,
                               const struct fh_axes *axes, fh_value gradOutput, fh_value gradInput);

/* A view with one axis split into two of these sizes. The value's rank is below the limit. */
fh_value fh_split_axis(struct fh_call *call, fh_value value, int axis, int64_t outer,
                       int64_t inner);

/* Constant padding: `out` becomes the value, shifted along each axis by `before`, with the scalar
 * around it. */
void fh_store_padded(struct fh_call *call, fh_value out, fh_value value, const int64_t *before,
                     fh_value scalar);
