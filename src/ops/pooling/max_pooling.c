/* The greatest element of each window, and its position among the spatial elements of its channel.
 */
#include "ops/core/expressions.h"
#include "ops/indexing/selections.h"
#include "ops/pooling/windows.h"

static int check_indices_fit(fh_value self, const struct fh_axes *axes)
{
    int64_t area = 1;
    for (int i = 0; i < axes->count; i++)
        if ((area *= axes->each[i].inputs) > INT32_MAX)
            return FH_REFUSE("%s has shape %s; a channel must have at most %d elements", self->name,
                             fh_shape_text(self).chars, INT32_MAX);
    return 0;
}

static int check_pools_have_elements(fh_value self, const struct fh_axes *axes)
{
    /* Only a dilation beyond the input can step over it, and then there are few windows. */
    for (const struct fh_axis *axis = axes->each; axis < axes->each + axes->count; axis++)
        for (int64_t i = 0; axis->dilation > axis->inputs && i < axis->outputs; i++)
            if (fh_pooled_part(axis, i).begin >= fh_pooled_part(axis, i).end)
                return FH_REFUSE("the dilation is %" PRId64 "; each window must have an element of "
                                 "%s, whose shape is %s",
                                 axis->dilation, self->name, fh_shape_text(self).chars);
    return check_indices_fit(self, axes);
}

static int find_windows(const struct fh_call *call, fh_value self, int count,
                        struct fh_window_arrays arrays, bool ceil_mode, struct fh_axes *axes)
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_find_pools(self, count, arrays, ceil_mode, axes));
    return check_pools_have_elements(self, axes);
}

static int check_indices(const struct fh_call *call, fh_value indices, fh_value pooled)
{
    FH_TRY(fh_check_index_dtype(call, indices));
    return fh_check_same_shape(indices, pooled);
}

/* Returns the positions. */
static fh_value store_max(struct fh_call *call, fh_value out, fh_value self,
                          const struct fh_axes *axes)
{
    fh_value flat_indices;
    fh_store(call, out, fh_resample_max(call, self, axes, &flat_indices));
    return flat_indices;
}

static int pool_with_indices(struct fh_call *call, fh_value self, const struct fh_axes *axes,
                             fh_value out, fh_value indices)
{
    FH_TRY(fh_check_spatial_output(call, self, axes, out));
    FH_TRY(check_indices(call, indices, out));
    FH_TRY(fh_check_outputs_apart(indices, out));
    fh_store(call, indices, store_max(call, out, self, axes));
    return 0;
}

/* With one axis for the spatial ones. It is a view if the value is dense. */
static fh_value flattened(struct fh_call *call, fh_value value, int count)
{
    struct fh_view shape = value->view;
    for (; count > 1; count--, shape.rank--)
        shape.dims[shape.rank - 2] *= shape.dims[shape.rank - 1];
    return fh_in_shape(call, value, shape.rank, shape.dims);
}

/* `out` becomes zeros, with the values at their positions. */
static int store_at_indices(struct fh_call *call, fh_value out, int count,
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

static int max_backward(struct fh_call *call, fh_value gradOutput, fh_value self, fh_value indices,
                        const struct fh_axes *axes, fh_value gradInput)
{
    FH_TRY(fh_check_spatial_gradients(call, self, axes, gradOutput, gradInput));
    FH_TRY(check_indices(call, indices, gradOutput));
    return store_at_indices(call, gradInput, axes->count, FH_ADDS, gradOutput, indices);
}

/* `pads` may also have both ends of each axis in turn. */
FH_OPERATOR(aclnnMaxPool, ("aclnn_max_pool.h", FH_ON_FLOATS), FH_IN(self), FH_INTEGERS(kernelShape),
            FH_INTEGERS(strides), FH_PLAIN(int64_t, autoPad), FH_INTEGERS(pads),
            FH_INTEGERS(dilations), FH_PLAIN(int64_t, ceilMode), FH_OUT(out))
{
    struct fh_window_arrays arrays = {kernelShape, strides, .dilation = dilations};
    struct fh_axes axes;
    int64_t ends[4];
    FH_TRY(fh_check_choice("autoPad", autoPad, 0, 0, "0"));
    FH_TRY(fh_check_choice("ceilMode", ceilMode, 0, 1, "0 or 1"));
    if (pads.size == 4) {
        FH_TRY(fh_read_numbers(pads, 4, 0, ends));
        if (ends[0] != ends[1] || ends[2] != ends[3])
            return FH_REFUSE("pads is %s; both ends of an axis must have the same",
                             fh_list_text(ends, 4).chars);
        pads = (struct fh_items){pads.name, 2, {ends + 1}};
    }
    if (pads.size > 0)
        arrays.padding = pads;
    FH_TRY(find_windows(call, self, 2, arrays, ceilMode, &axes));
    FH_TRY(fh_check_spatial_output(call, self, &axes, out));
    store_max(call, out, self, &axes);
    return 0;
}

#define WINDOW_PARAMETERS                                                                          \
    FH_INTEGERS(kernelSize), FH_INTEGERS(stride), FH_INTEGERS(padding), FH_INTEGERS(dilation),     \
        FH_PLAIN(bool, ceilMode)
#define WINDOWS ((struct fh_window_arrays){kernelSize, stride, padding, dilation})

#define MAX_POOLING(name, header, count)                                                           \
    FH_OPERATOR(name, (header ".h", FH_ON_FLOATS), FH_IN(self), WINDOW_PARAMETERS, FH_OUT(out),    \
                FH_OUT(indices))                                                                   \
    {                                                                                              \
        struct fh_axes axes;                                                                       \
        FH_TRY(find_windows(call, self, count, WINDOWS, ceilMode, &axes));                         \
        return pool_with_indices(call, self, &axes, out, indices);                                 \
    }                                                                                              \
    FH_OPERATOR(name##Backward, (header "_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),           \
                FH_IN(self), FH_IN(indices), WINDOW_PARAMETERS, FH_OUT(gradInput))                 \
    {                                                                                              \
        struct fh_axes axes;                                                                       \
        FH_TRY(find_windows(call, self, count, WINDOWS, ceilMode, &axes));                         \
        return max_backward(call, gradOutput, self, indices, &axes, gradInput);                    \
    }

MAX_POOLING(aclnnMaxPool2dWithIndices, "aclnn_max_pool2d_with_indices", 2)
MAX_POOLING(aclnnMaxPool3dWithArgmax, "aclnn_max_pool3d_with_argmax", 3)

/* A mask has a row of bytes for each element of a window. The first halves of a channel's INT32
 * positions are in its first row, and the rest in its second. Returns that part of it, which is
 * NULL for windows of one element, whose positions say nothing. */
static int find_mask(struct fh_call *call, fh_value pooled, const struct fh_axes *axes,
                     fh_value *mask)
{
    enum { BLOCK = 16, BLOCK_BYTES = 32 };
    struct fh_view shape = pooled->view;
    int rows = shape.rank - 2;
    int64_t area = axes->each[0].outputs * axes->each[1].outputs;
    shape.dims[rows] = axes->each[0].kernel * axes->each[1].kernel;
    shape.dims[rows + 1] = (fh_divide_up(area, BLOCK) + 1) * BLOCK_BYTES;
    FH_TRY(fh_check_dtype(call, *mask, FH_I8));
    FH_TRY(fh_check_shape(*mask, shape.rank, shape.dims));
    *mask = shape.dims[rows] == 1 || pooled->view.count == 0
                ? NULL
                : fh_slice(call, fh_slice(call, *mask, rows, 0, 2), rows + 1, 0, 2 * area);
    return call->status;
}

/* The bytes of a whole temporary, as `dtype` in the shape of `model`. */
static fh_value recast(struct fh_call *call, fh_value temporary, aclDataType dtype, fh_value model)
{
    struct fh_value_data *recast_value = fh_derive(call, temporary);
    recast_value->view.dtype = dtype;
    recast_value->view.width = fh_dtype_width(dtype);
    memcpy(recast_value->view.dims, model->view.dims, sizeof recast_value->view.dims);
    fh_make_dense(&recast_value->view);
    return recast_value;
}

FH_OPERATOR(aclnnMaxPool2dWithMask, ("aclnn_max_pool2d_with_indices.h", FH_ON_FLOATS), FH_IN(self),
            WINDOW_PARAMETERS, FH_OUT(out), FH_OUT(indices))
{
    struct fh_axes axes;
    FH_TRY(find_windows(call, self, 2, WINDOWS, ceilMode, &axes));
    FH_TRY(fh_check_spatial_output(call, self, &axes, out));
    FH_TRY(fh_check_outputs_apart(indices, out));
    FH_TRY(find_mask(call, out, &axes, &indices));
    fh_value flat_indices = store_max(call, out, self, &axes);
    if (indices)
        fh_store(call, indices, recast(call, flat_indices, ACL_INT8, indices));
    return 0;
}

FH_OPERATOR(aclnnMaxPool2dWithMaskBackward,
            ("aclnn_max_pool2d_with_indices_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),
            FH_IN(self), FH_IN(indices), WINDOW_PARAMETERS, FH_OUT(gradInput))
{
    struct fh_axes axes;
    FH_TRY(find_windows(call, self, 2, WINDOWS, ceilMode, &axes));
    FH_TRY(fh_check_spatial_gradients(call, self, &axes, gradOutput, gradInput));
    FH_TRY(find_mask(call, gradOutput, &axes, &indices));
    if (!indices) {
        fh_store(call, gradInput, fh_resample_backward(call, gradOutput, &axes));
        return 0;
    }
    struct fh_value_data *flat_indices = fh_derive(
        call, recast(call, fh_dense_copy(call, indices, ACL_INT8), ACL_INT32, gradOutput));
    flat_indices->name = indices->name;
    return store_at_indices(call, gradInput, 2, FH_ADDS, gradOutput, flat_indices);
}

#define ADAPTIVE_MAX_POOLING(name, header, count)                                                  \
    FH_OPERATOR(name, (header ".h", FH_ON_FLOATS), FH_IN(self), FH_INTEGERS(outputSize),           \
                FH_OUT(out), FH_OUT(indices))                                                      \
    {                                                                                              \
        return adaptive_max(call, count, self, outputSize, out, indices);                          \
    }                                                                                              \
    FH_OPERATOR(name##Backward, (header "_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),           \
                FH_IN(self), FH_IN(indices), FH_OUT(gradInput))                                    \
    {                                                                                              \
        struct fh_axes axes;                                                                       \
        FH_TRY(fh_check_listed(call, gradOutput));                                                 \
        FH_TRY(fh_find_axes_of(self, count, true, &axes));                                         \
        FH_TRY(fh_read_sizes_of(gradOutput, &axes));                                               \
        return max_backward(call, gradOutput, self, indices, &axes, gradInput);                    \
    }

static int adaptive_max(struct fh_call *call, int count, fh_value self, struct fh_items outputSize,
                        fh_value out, fh_value indices)
{
    struct fh_axes axes;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_find_axes_of(self, count, true, &axes));
    FH_TRY(check_indices_fit(self, &axes));
    FH_TRY(fh_read_output_size(outputSize, 0, &axes));
    fh_adapt_pools(&axes);
    return pool_with_indices(call, self, &axes, out, indices);
}

ADAPTIVE_MAX_POOLING(aclnnAdaptiveMaxPool2d, "aclnn_adaptive_max_pool2d", 2)
ADAPTIVE_MAX_POOLING(aclnnAdaptiveMaxPool3d, "aclnn_adaptive_max_pool3d", 3)

static int unpool(struct fh_call *call, int count, fh_value self, fh_value indices,
                  struct fh_items outputSize, fh_value out)
{
    struct fh_axes axes;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_find_axes_of(self, count, true, &axes));
    FH_TRY(fh_read_output_size(outputSize, 1, &axes));
    FH_TRY(fh_check_spatial_output(call, self, &axes, out));
    FH_TRY(check_indices(call, indices, self));
    return store_at_indices(call, out, count, FH_REPLACES, self, indices);
}

FH_OPERATOR(aclnnMaxUnpool2d, ("aclnn_max_unpool2d.h", FH_INT | FH_ON_FLOATS), FH_IN(self),
            FH_IN(indices), FH_INTEGERS(outputSize), FH_OUT(out))
{
    return unpool(call, 2, self, indices, outputSize, out);
}

/* As in PyTorch, the stride and the padding are only checked. */
FH_OPERATOR(aclnnMaxUnpool3d, ("aclnn_max_unpool3d.h", FH_INT | FH_ON_FLOATS), FH_IN(self),
            FH_IN(indices), FH_INTEGERS(outputSize), FH_INTEGERS(stride), FH_INTEGERS(padding),
            FH_OUT(out))
{
    int64_t numbers[3];
    FH_TRY(fh_read_numbers(stride, 3, 1, numbers));
    FH_TRY(fh_read_numbers(padding, 3, 0, numbers));
    return unpool(call, 3, self, indices, outputSize, out);
}
