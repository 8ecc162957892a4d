/* A pooling as three spatial axes, and which elements meet along each. */
#pragma once

#include "plan/step.h"

struct fh_pool_axis {
    int64_t inputs, outputs; /* the sizes of the image and of its pooling */
    int64_t kernel, stride, padding, dilation;
    bool is_adaptive;
    int64_t strides[FH_POOL_INDICES + 1]; /* in bytes, for each operand */
};

/* `count` elements from `first` on, a dilation apart. */
struct fh_pool_run {
    int64_t first, count;
};

/* Kernels run along the last axis, so axes that have one element come first. */
static inline void fh_find_pool_axes(const struct fh_step *step, struct fh_pool_axis *axes)
{
    const struct fh_pooling *pooling = &step->pooling;
    const struct fh_sliding_window *window = &pooling->window;
    const struct fh_view *image = &step->operands[pooling->is_gradient ? 0 : FH_POOL_INPUT].view,
                         *pooled = &step->operands[pooling->is_gradient ? FH_POOL_INPUT : 0].view;
    int front = 0, back = FH_SPATIAL_AXES;
    for (int i = window->rank - 1, at = image->rank - 1; i >= 0; i--, at--) {
        struct fh_pool_axis axis = {image->dims[at],     pooled->dims[at],   window->kernel[i],
                                    window->stride[i],   window->padding[i], window->dilation[i],
                                    .is_adaptive = false};
        if (pooling->is_adaptive) {
            axis.is_adaptive = axis.inputs % axis.outputs != 0;
            axis.kernel = axis.stride = fh_divide_up(axis.inputs, axis.outputs);
            axis.padding = 0;
        }
        if (pooling->is_adaptive || !pooling->is_max)
            axis.dilation = 1;
        for (int operand = 0; operand <= FH_POOL_INDICES; operand++) {
            const struct fh_view *view = &step->operands[operand].view;
            axis.strides[operand] = view->strides[at] * view->width;
        }
        axes[axis.inputs == 1 && back == FH_SPATIAL_AXES && i > 0 ? front++ : --back] = axis;
    }
    while (front < back)
        axes[front++] = (struct fh_pool_axis){1, 1, .kernel = 1, .stride = 1, .dilation = 1};
}

/* The elements of the image in a window. */
static inline struct fh_pool_run fh_window_at(const struct fh_pool_axis *axis, int64_t output)
{
    if (axis->is_adaptive) {
        int64_t first = output * axis->inputs / axis->outputs;
        return (struct fh_pool_run){
            first, fh_divide_up((output + 1) * axis->inputs, axis->outputs) - first};
    }
    int64_t first = output * axis->stride - axis->padding,
            end = fh_min(axis->inputs, first + (axis->kernel - 1) * axis->dilation + 1);
    if (axis->dilation == 1)
        return (struct fh_pool_run){fh_max(0, first), end - fh_max(0, first)};
    first += fh_round_up(fh_max(0, -first), axis->dilation);
    return (struct fh_pool_run){first, fh_divide_up(end - first, axis->dilation)};
}

/* The windows that start in [begin, end) of the image. They are not adaptive. */
static inline struct fh_pool_run fh_windows_from(const struct fh_pool_axis *axis, int64_t begin,
                                                 int64_t end)
{
    int64_t first = fh_divide_up(fh_max(0, begin + axis->padding), axis->stride),
            last = fh_divide_up(fh_max(0, end + axis->padding), axis->stride);
    return (struct fh_pool_run){first, fh_max(0, fh_min(last, axis->outputs) - first)};
}

/* The windows of an average that have an element in [begin, end) of the image. */
static inline struct fh_pool_run fh_windows_over(const struct fh_pool_axis *axis, int64_t begin,
                                                 int64_t end)
{
    if (!axis->is_adaptive)
        return fh_windows_from(axis, begin + 1 - axis->kernel, end);
    int64_t first = begin * axis->outputs / axis->inputs;
    return (struct fh_pool_run){first, fh_divide_up(end * axis->outputs, axis->inputs) - first};
}

/* One axis's factor of an average's divisor. It is 1 if the pooling has a divisor of its own. */
static inline float fh_divisor_at(const struct fh_pooling *pooling, const struct fh_pool_axis *axis,
                                  int64_t output)
{
    if (pooling->divisor != 0)
        return 1;
    if (pooling->counts_padding)
        return (float)fh_min(axis->kernel,
                             axis->inputs + 2 * axis->padding - output * axis->stride);
    return (float)fh_window_at(axis, output).count;
}
