/* A pooling's decomposition: a separable filter, or for a maximum's gradient a scatter. */
#include "ops/pooling/pooling_step.h"

#include "ops/core/expressions.h"
#include "ops/core/resample.h"
#include "ops/indexing/selections.h"

int fh_find_pools(fh_value input, int count, struct fh_window_arrays arrays, bool ceil_mode,
                  struct fh_axes *axes)
{
    FH_TRY(fh_find_axes_of(input, count, true, axes));
    FH_TRY(fh_read_windows(arrays, axes));
    for (struct fh_axis *axis = axes->each; axis < axes->each + count; axis++)
        if (axis->before > axis->kernel / 2)
            return FH_REFUSE("%s has the item %" PRId64 "; it must be at most half of %s, %" PRId64,
                             arrays.padding.name, axis->before, arrays.kernel.name, axis->kernel);
    return fh_count_windows(input, ceil_mode, axes);
}

struct fh_range fh_pooled_part(const struct fh_axis *axis, int64_t output)
{
    int64_t start = output * axis->stride - axis->before;
    return (struct fh_range){
        fh_divide_up(fh_max(0, -start), axis->dilation),
        fh_min(axis->kernel, fh_divide_up(fh_max(0, axis->inputs - start), axis->dilation))};
}

static void list_pool(const struct fh_axis *axis, int64_t output, double weight,
                      struct fh_taps *taps)
{
    struct fh_range part = fh_pooled_part(axis, output);
    for (int64_t i = part.begin; i < part.end; i++)
        fh_add_tap(taps, output * axis->stride - axis->before + i * axis->dilation, weight);
}

static void list_window(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    struct fh_range part = fh_pooled_part(axis, output);
    list_pool(axis, output, 1 / (double)(part.end - part.begin), taps);
}

static void list_adaptive_window(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    int64_t begin = output * axis->inputs / axis->outputs,
            end = fh_divide_up((output + 1) * axis->inputs, axis->outputs);
    for (int64_t input = begin; input < end; input++)
        fh_add_tap(taps, input, 1 / (double)(end - begin));
}

static void list_with_padding(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    int64_t left = axis->before + axis->inputs + axis->after - output * axis->stride;
    list_pool(axis, output, 1 / (double)fh_min(axis->kernel, left), taps);
}

static void list_scaled(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    list_pool(axis, output, axis->scale, taps);
}

/* With the last `count` axes as one. It is a view if the value is dense. */
static fh_value flattened(struct fh_call *call, fh_value value, int count)
{
    struct fh_view shape = value->view;
    for (; count > 1; count--, shape.rank--)
        shape.dims[shape.rank - 2] *= shape.dims[shape.rank - 1];
    return fh_in_shape(call, value, shape.rank, shape.dims);
}

int fh_store_at_indices(struct fh_call *call, fh_value out, int count,
                        enum fh_combination combination, fh_value values, fh_value flat_indices)
{
    struct fh_view dense = out->view;
    struct fh_selecting selecting;
    if (values->view.count == 0) {
        fh_store(call, out, fh_integer(call, 0));
        return 0;
    }
    aclDataType dtype = combination == FH_ADDS ? fh_computing_dtype(dense.dtype) : dense.dtype;
    fh_make_dense(&dense);
    bool is_direct = dtype == dense.dtype && memcmp(dense.strides, out->view.strides,
                                                    (size_t)dense.rank * sizeof(int64_t)) == 0;
    fh_value sums = is_direct ? out : fh_temporary(call, dtype, dense.rank, dense.dims),
             target = flattened(call, sums, count);
    flat_indices = flattened(call, flat_indices, count);
    FH_TRY(call->status);
    FH_TRY(fh_select_elements(call, target, -1, flat_indices, &selecting));
    fh_store_scattered(call, target, fh_zeros_like(call, target), &selecting.selection, combination,
                       flattened(call, fh_cast(call, values, dtype), count), &flat_indices);
    if (!is_direct)
        fh_store(call, out, sums);
    return 0;
}

static void decompose(struct fh_call *call, const struct fh_step *step, const fh_value *operands)
{
    const struct fh_pooling *pooling = &step->pooling;
    fh_value out = operands[0], input = operands[FH_POOL_INPUT],
             indices = operands[FH_POOL_INDICES];
    struct fh_axes axes = pooling->is_gradient ? fh_axes_of(&pooling->window, out, input)
                                               : fh_axes_of(&pooling->window, input, out);
    bool is_global = pooling->is_adaptive;
    int64_t area = 1;
    for (int i = 0; i < axes.count; i++) {
        area *= out->view.count > 0 ? axes.each[i].inputs : 1;
        is_global &= axes.each[i].outputs == 1;
        axes.each[i].list = pooling->is_adaptive      ? list_adaptive_window
                            : pooling->divisor != 0   ? list_scaled
                            : pooling->counts_padding ? list_with_padding
                                                      : list_window;
    }
    if (pooling->divisor != 0)
        axes.each[0].scale = 1 / (double)pooling->divisor;
    if (pooling->is_max && pooling->is_gradient)
        fh_succeeds(call, fh_store_at_indices(call, out, axes.count, FH_ADDS, input, indices));
    else if (pooling->is_max)
        fh_store_resampled_max(call, out, indices, input, &axes);
    else if (pooling->is_gradient && is_global)
        fh_store(call, out,
                 fh_map(call, FH_DIV, fh_computing_dtype(input->view.dtype), input,
                        fh_integer(call, area)));
    else if (pooling->is_gradient)
        fh_store(call, out, fh_resample_backward(call, input, &axes));
    else if (is_global)
        fh_store(call, out,
                 fh_reduce(call, FH_MEAN, fh_computing_dtype(input->view.dtype), input,
                           ~0U << (input->view.rank - axes.count)));
    else
        fh_store(call, out, fh_resample(call, input, &axes));
}

void fh_store_pooling(struct fh_call *call, struct fh_pooling pooling, const struct fh_axes *axes,
                      fh_value out, fh_value input, fh_value indices)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_POOLING);
    step->pooling = pooling;
    step->pooling.window = fh_window_of(axes);
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, input, FH_READ);
    fh_add_operands(step, FH_VALUES(indices), pooling.is_gradient ? FH_READ : FH_WRITE);
    fh_end_coarse_step(call, step, decompose);
}
