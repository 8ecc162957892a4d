#include "ops/pooling/windows.h"

struct fh_range fh_pooled_part(const struct fh_axis *axis, int64_t output)
{
    int64_t start = output * axis->stride - axis->before;
    return (struct fh_range){
        fh_divide_up(fh_max(0, -start), axis->dilation),
        fh_min(axis->kernel, fh_divide_up(fh_max(0, axis->inputs - start), axis->dilation))};
}

void fh_list_pool(const struct fh_axis *axis, int64_t output, double weight, struct fh_taps *taps)
{
    struct fh_range part = fh_pooled_part(axis, output);
    for (int64_t i = part.begin; i < part.end; i++)
        fh_add_tap(taps, output * axis->stride - axis->before + i * axis->dilation, weight);
}

static void list_window(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    struct fh_range part = fh_pooled_part(axis, output);
    fh_list_pool(axis, output, 1 / (double)(part.end - part.begin), taps);
}

int fh_find_pools(fh_value input, int count, struct fh_window_arrays arrays, bool ceil_mode,
                  struct fh_axes *axes)
{
    FH_TRY(fh_find_axes_of(input, count, true, axes));
    FH_TRY(fh_read_windows(arrays, axes));
    for (struct fh_axis *axis = axes->each; axis < axes->each + count; axis++) {
        axis->list = list_window;
        if (axis->before > axis->kernel / 2)
            return FH_REFUSE("%s has the item %" PRId64 "; it must be at most half of %s, %" PRId64,
                             arrays.padding.name, axis->before, arrays.kernel.name, axis->kernel);
    }
    return fh_count_windows(input, ceil_mode, axes);
}

static void list_adaptive_window(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    int64_t begin = output * axis->inputs / axis->outputs,
            end = fh_divide_up((output + 1) * axis->inputs, axis->outputs);
    for (int64_t input = begin; input < end; input++)
        fh_add_tap(taps, input, 1 / (double)(end - begin));
}

void fh_adapt_pools(struct fh_axes *axes)
{
    for (int i = 0; i < axes->count; i++)
        axes->each[i].list = list_adaptive_window;
}
