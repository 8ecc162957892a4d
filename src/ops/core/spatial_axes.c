#include "ops/core/spatial_axes.h"

/* Sizes and parameters stop at INT32_MAX, so that a sum of two products of them fits. */
int fh_find_axes_of(fh_value input, int count, bool may_lack_batch, struct fh_axes *axes)
{
    FH_TRY(fh_check_rank(input, count + 2 - may_lack_batch, count + 2));
    axes->count = count;
    for (int i = 0; i < count; i++) {
        int64_t size = input->view.dims[input->view.rank - count + i];
        if (size < 1 || size > INT32_MAX)
            return FH_REFUSE("%s has shape %s; its last %d sizes must be 1 to %d", input->name,
                             fh_shape_text(input).chars, count, INT32_MAX);
        axes->each[i] = (struct fh_axis){size,
                                         size,
                                         .kernel = 1,
                                         .stride = 1,
                                         .dilation = 1,
                                         .scale = 1,
                                         .is_single = input->view.dtype != ACL_DOUBLE};
    }
    return 0;
}

int fh_read_numbers(struct fh_items array, int count, int64_t least, int64_t *numbers)
{
    if (array.size != 1 && array.size != count)
        return FH_REFUSE("%s has %" PRId64 " items; it must have %d, or one for all", array.name,
                         array.size, count);
    for (int i = 0; i < count; i++) {
        numbers[i] = array.integers[array.size > 1 ? i : 0];
        if (numbers[i] < least || numbers[i] > INT32_MAX)
            return FH_REFUSE("%s is %s; its items must be %" PRId64 " to %d", array.name,
                             fh_list_text(array.integers, array.size).chars, least, INT32_MAX);
    }
    return 0;
}

int fh_read_windows(struct fh_window_arrays arrays, struct fh_axes *axes)
{
    int64_t kernel[FH_SPATIAL_AXES], stride[FH_SPATIAL_AXES], padding[FH_SPATIAL_AXES] = {0},
                                                              dilation[] = {1, 1, 1};
    FH_ASSERT(axes->count <= FH_SPATIAL_AXES);
    FH_TRY(fh_read_numbers(arrays.kernel, axes->count, 1, kernel));
    FH_TRY(fh_read_numbers(arrays.stride.size > 0 ? arrays.stride : arrays.kernel, axes->count, 1,
                           stride));
    if (arrays.padding.name)
        FH_TRY(fh_read_numbers(arrays.padding, axes->count, 0, padding));
    if (arrays.dilation.name)
        FH_TRY(fh_read_numbers(arrays.dilation, axes->count, 1, dilation));
    for (int i = 0; i < axes->count; i++) {
        struct fh_axis *axis = &axes->each[i];
        axis->kernel = kernel[i];
        axis->stride = stride[i];
        axis->before = axis->after = padding[i];
        axis->dilation = dilation[i];
    }
    return 0;
}

int fh_count_windows(fh_value input, bool ceil_mode, struct fh_axes *axes)
{
    for (int i = 0; i < axes->count; i++) {
        struct fh_axis *axis = &axes->each[i];
        int64_t padded = axis->before + axis->inputs + axis->after,
                span = (axis->kernel - 1) * axis->dilation + 1,
                slack = padded - span + (ceil_mode ? axis->stride - 1 : 0);
        if (slack < 0)
            return FH_REFUSE("a window spans %" PRId64 " elements; it must fit the %" PRId64
                             " that %s has along spatial axis %d, with its padding",
                             span, padded, input->name, i);
        axis->outputs = slack / axis->stride + 1;
        /* In ceil mode the last window must start before the padding at the end. */
        if (ceil_mode && (axis->outputs - 1) * axis->stride >= axis->before + axis->inputs)
            axis->outputs--;
    }
    return 0;
}

int fh_read_output_size(struct fh_items array, int64_t least, struct fh_axes *axes)
{
    int64_t sizes[FH_SPATIAL_AXES];
    FH_TRY(fh_read_numbers(array, axes->count, least, sizes));
    for (int i = 0; i < axes->count; i++)
        axes->each[i].outputs = sizes[i];
    return 0;
}

int fh_read_sizes_of(fh_value output, struct fh_axes *axes)
{
    FH_TRY(fh_check_rank(output, axes->count + 1, axes->count + 2));
    const int64_t *sizes = output->view.dims + output->view.rank - axes->count;
    return fh_read_output_size((struct fh_items){output->name, axes->count, {sizes}}, 0, axes);
}

struct fh_sliding_window fh_window_of(const struct fh_axes *axes)
{
    struct fh_sliding_window window = {.rank = axes->count};
    for (int i = 0; i < axes->count; i++) {
        window.kernel[i] = (int32_t)axes->each[i].kernel;
        window.stride[i] = (int32_t)axes->each[i].stride;
        window.padding[i] = (int32_t)axes->each[i].before;
        window.dilation[i] = (int32_t)axes->each[i].dilation;
    }
    return window;
}

struct fh_axes fh_axes_of(const struct fh_sliding_window *window, fh_value image, fh_value output)
{
    struct fh_axes axes = {.count = window->rank};
    for (int i = 0, axis = image->view.rank - axes.count; i < axes.count; i++, axis++)
        axes.each[i] = (struct fh_axis){image->view.dims[axis],      output->view.dims[axis],
                                        .kernel = window->kernel[i], window->stride[i],
                                        window->dilation[i],         window->padding[i],
                                        window->padding[i],          .scale = 1};
    return axes;
}

int fh_check_spatial_output(const struct fh_call *call, fh_value input, const struct fh_axes *axes,
                            fh_value out)
{
    struct fh_view shape = input->view;
    for (int i = 0; i < axes->count; i++)
        shape.dims[shape.rank - axes->count + i] = axes->each[i].outputs;
    FH_TRY(fh_check_kept_dtype(call, input, out));
    return fh_check_shape(out, shape.rank, shape.dims);
}

int fh_check_spatial_gradients(const struct fh_call *call, fh_value input,
                               const struct fh_axes *axes, fh_value gradOutput, fh_value gradInput)
{
    FH_TRY(fh_check_kept_dtype(call, gradOutput, gradInput));
    FH_TRY(fh_check_same_shape(gradInput, input));
    return fh_check_spatial_output(call, input, axes, gradOutput);
}

fh_value fh_split_axis(struct fh_call *call, fh_value value, int axis, int64_t outer, int64_t inner)
{
    struct fh_value_data *split = fh_derive(call, fh_with_axis_at(call, value, axis));
    struct fh_view *view = &split->view;
    view->dims[axis] = outer;
    view->dims[axis + 1] = inner;
    view->strides[axis] = outer > 1 && view->count > 0 ? view->strides[axis + 1] * inner : 0;
    return split;
}

void fh_store_padded(struct fh_call *call, fh_value out, fh_value value, const int64_t *before,
                     fh_value scalar)
{
    enum { SHORT_ROW = 64 };
    int last = out->view.rank - 1;
    /* The ends of short rows are quicker to fill along with what lies between them. */
    bool fills_all =
        last > 0 && out->view.dims[last] < SHORT_ROW &&
        (before[last] > 0 || before[last] + value->view.dims[last] < out->view.dims[last]);
    if (fills_all)
        fh_store(call, out, scalar);
    for (int axis = 0; axis <= last && call->status == 0; axis++) {
        int64_t size = out->view.dims[axis], begin = fh_min(fh_max(before[axis], 0), size),
                end = fh_max(begin, fh_min(before[axis] + value->view.dims[axis], size));
        if (!fills_all && begin > 0)
            fh_store(call, fh_slice(call, out, axis, 0, begin), scalar);
        if (!fills_all && end < size)
            fh_store(call, fh_slice(call, out, axis, end, size - end), scalar);
        if (begin == end)
            return;
        out = fh_slice(call, out, axis, begin, end - begin);
        value = fh_slice(call, value, axis, begin - before[axis], end - begin);
    }
    fh_store(call, out, value);
}
