/* Unfold (im2col), which copies out the windows of a tensor, and fold (col2im), which adds them
 * back. */
#include "base/integers.h"
#include "ops/core/resample.h"

/* The tap of one output, where the outputs are the elements of each window in turn. */
static void list_element(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    int64_t input = output / axis->kernel * axis->stride + output % axis->kernel * axis->dilation -
                    axis->before;
    if (input >= 0 && input < axis->inputs)
        fh_add_tap(taps, input, 1);
}

/* Checks the columns of an image, and gives them the axes [..., C, oH, kH, oW, kW]. */
static int find_columns(struct fh_call *call, fh_value image, struct fh_window_arrays arrays,
                        struct fh_axes *axes, fh_value *columns)
{
    FH_TRY(fh_find_axes_of(image, 2, true, axes));
    FH_TRY(fh_read_windows(arrays, axes));
    FH_TRY(fh_count_windows(image, false, axes));
    const struct fh_axis *down = &axes->each[0], *across = &axes->each[1];
    struct fh_view shape = image->view;
    int first = shape.rank - 3;
    int64_t channels = shape.dims[first], area = down->kernel * across->kernel;
    if (__builtin_mul_overflow(channels, area, &shape.dims[first]) ||
        __builtin_mul_overflow(down->outputs, across->outputs, &shape.dims[first + 1]))
        return FH_REFUSE("the windows of %s are too many to count in 63 bits", image->name);
    FH_TRY(fh_check_shape(*columns, shape.rank - 1, shape.dims));
    fh_value split = fh_split_axis(call, *columns, first + 1, down->outputs, across->outputs);
    split = fh_split_axis(call, split, first, channels, area);
    split = fh_split_axis(call, split, first + 1, down->kernel, across->kernel);
    split = fh_with_axes_swapped(call, split, first + 1, first + 3);
    split = fh_with_axes_swapped(call, split, first + 2, first + 3);
    *columns = fh_with_axes_swapped(call, split, first + 3, first + 4);
    return call->status;
}

FH_OPERATOR(aclnnIm2col, ("aclnn_im2col.h", FH_INEXACT | FH_BOOL), FH_IN(self),
            FH_INTEGERS(kernelSize), FH_INTEGERS(dilation), FH_INTEGERS(padding),
            FH_INTEGERS(stride), FH_CONST_OUT(out))
{
    struct fh_axes axes;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(find_columns(
        call, self, (struct fh_window_arrays){kernelSize, stride, padding, dilation}, &axes, &out));
    if (out->view.count == 0)
        return 0;
    struct fh_view shape = self->view;
    int64_t before[FH_MAX_RANK] = {0};
    int first = shape.rank - 2;
    for (int i = 0; i < 2; i++) {
        before[first + i] = axes.each[i].before;
        shape.dims[first + i] += 2 * axes.each[i].before;
    }
    fh_value image = self;
    if (!fh_same_shape(&shape, &self->view)) {
        image = fh_temporary(call, shape.dtype, shape.rank, shape.dims);
        fh_store_padded(call, image, self, before, fh_integer(call, 0));
    }
    struct fh_value_data *windows = fh_derive(call, image);
    struct fh_view *view = &windows->view;
    view->rank = out->view.rank;
    memcpy(view->dims, out->view.dims, sizeof view->dims);
    for (int i = 0, axis = first; i < 2; i++, axis += 2) {
        int64_t step = image->view.strides[first + i];
        view->strides[axis] = view->dims[axis] > 1 ? step * axes.each[i].stride : 0;
        view->strides[axis + 1] = view->dims[axis + 1] > 1 ? step * axes.each[i].dilation : 0;
    }
    fh_remeasure(view);
    fh_store(call, out, windows);
    return 0;
}

/* The last axes of `windows` are a pair for each of the axes: its windows, and their elements. */
static void store_folded(struct fh_call *call, fh_value out, fh_value windows, struct fh_axes *axes)
{
    struct fh_view shape = out->view;
    if (shape.count == 0)
        return;
    for (int i = 0; i < axes->count; i++) {
        axes->each[i].list = list_element;
        axes->each[i].outputs *= axes->each[i].kernel;
        shape.dims[shape.rank - axes->count + i] = axes->each[i].outputs;
    }
    fh_store(call, out,
             fh_resample_backward(call, fh_in_shape(call, windows, shape.rank, shape.dims), axes));
}

FH_OPERATOR(aclnnIm2colBackward, ("aclnn_im2col_backward.h", FH_FLT | FH_F64), FH_IN(gradOutput),
            FH_INTEGERS(inputSize), FH_INTEGERS(kernelSize), FH_INTEGERS(dilation),
            FH_INTEGERS(padding), FH_INTEGERS(stride), FH_OUT(out))
{
    struct fh_axes axes = {.count = 2};
    int64_t kernel[2];
    FH_TRY(fh_check_kept_dtype(call, gradOutput, out));
    FH_TRY(fh_check_rank(gradOutput, 2, 3));
    FH_TRY(fh_read_numbers(kernelSize, 2, 1, kernel));
    struct fh_view shape = gradOutput->view;
    shape.dims[shape.rank - 2] /= kernel[0] * kernel[1];
    FH_TRY(fh_read_numbers(inputSize, 2, 1, shape.dims + shape.rank - 1));
    FH_TRY(fh_check_shape(out, shape.rank + 1, shape.dims));
    FH_TRY(find_columns(call, out, (struct fh_window_arrays){kernelSize, stride, padding, dilation},
                        &axes, &gradOutput));
    store_folded(call, out, gradOutput, &axes);
    return 0;
}

/* Windows that are far enough apart do not overlap, so one formula adds all of those. */
static void store_summed_windows(struct fh_call *call, fh_value out, fh_value windows, int axis,
                                 int64_t step)
{
    const struct fh_view *shape = &out->view;
    aclDataType dtype = fh_computing_dtype(shape->dtype);
    fh_value sums =
        dtype == shape->dtype ? out : fh_temporary(call, dtype, shape->rank, shape->dims);
    fh_store(call, sums, fh_integer(call, 0));
    int64_t count = windows->view.dims[axis], size = windows->view.dims[shape->rank];
    int64_t apart = windows->view.count > 0 ? fh_min(count, (size - 1) / step + 1) : 0;
    for (int64_t first = 0; first < apart && call->status == 0; first++) {
        int64_t taken = fh_divide_up(count - first, apart);
        struct fh_value_data *to =
            fh_derive(call, fh_every_nth(call, sums, axis, first * step, apart * step, taken));
        to->view.dims[shape->rank] = size;
        to->view.strides[shape->rank] = sums->view.strides[axis];
        to->view.rank = shape->rank + 1;
        fh_remeasure(&to->view);
        fh_store(call, to,
                 fh_map(call, FH_ADD, dtype, fh_as_written(call, to),
                        fh_every_nth(call, windows, axis, first, apart, taken)));
    }
    if (sums != out)
        fh_store(call, out, sums);
}

FH_OPERATOR(aclnnUnfoldGrad, ("aclnn_unfold_grad.h", FH_FLT | FH_F64), FH_IN(gradOut),
            FH_INTEGERS(inputSizes), FH_PLAIN(int64_t, dim), FH_PLAIN(int64_t, size),
            FH_PLAIN(int64_t, step), FH_CONST_OUT(gradIn))
{
    int axis;
    FH_TRY(fh_check_kept_dtype(call, gradOut, gradIn));
    FH_TRY(
        fh_check_choice("the number of inputSizes", inputSizes.size, 0, FH_MAX_RANK - 1, "0 to 7"));
    FH_TRY(fh_check_shape(gradIn, (int)inputSizes.size,
                          inputSizes.size ? inputSizes.integers : &size));
    FH_TRY(fh_find_axis("dim", dim, gradIn->view.rank, &axis));
    if (gradIn->view.rank == 0 && gradOut->view.rank == 1)
        gradOut = fh_with_axis_at(call, gradOut, 0);
    gradIn = fh_with_an_axis(call, gradIn);
    struct fh_view shape = gradIn->view;
    int64_t length = shape.dims[axis];
    FH_TRY(fh_check_choice("size", size, 0, length, "0 to the size of the axis"));
    FH_TRY(fh_check_choice("step", step, 1, INT64_MAX, "positive"));
    shape.dims[axis] = (length - size) / step + 1;
    shape.dims[shape.rank] = size;
    FH_TRY(fh_check_shape(gradOut, shape.rank + 1, shape.dims));
    store_summed_windows(call, gradIn, gradOut, axis, step);
    return 0;
}
