/* Max pooling and unpooling. An index counts through the spatial elements of one channel. */
#include "ops/core/expressions.h"
#include "ops/pooling/pooling_step.h"

static int check_indices_fit(fh_value self, const struct fh_axes *axes)
{
    int64_t area = 1;
    for (int i = 0; i < axes->count; i++)
        if ((area *= axes->each[i].inputs) > INT32_MAX)
            return FH_REFUSE_AS_GAP("%s has shape %s; a channel must have at most %d elements",
                                    self->name, fh_shape_text(self).chars, INT32_MAX);
    return 0;
}

static int check_pools_have_elements(fh_value self, const struct fh_axes *axes)
{
    /* Only a dilation larger than the input can step over it, and then there are few windows. */
    for (const struct fh_axis *axis = axes->each; axis < axes->each + axes->count; axis++)
        for (int64_t i = 0; axis->dilation > axis->inputs && i < axis->outputs; i++)
            if (fh_pooled_part(axis, i).begin >= fh_pooled_part(axis, i).end)
                return FH_REFUSE("the dilation is %" PRId64 "; each window must have an element of "
                                 "%s, whose shape is %s",
                                 axis->dilation, self->name, fh_shape_text(self).chars);
    return check_indices_fit(self, axes);
}

static int find_windows(struct fh_call *call, fh_value self, int count,
                        struct fh_window_arrays arrays, bool ceil_mode, struct fh_axes *axes)
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_find_pools(self, count, arrays, ceil_mode, axes));
    for (int i = 0; i < count; i++)
        if (axes->each[i].dilation > 1) {
            FH_TRY(fh_check_quantity(call, "the dilation", axes->each[i].dilation));
            break;
        }
    return check_pools_have_elements(self, axes);
}

static int check_indices(const struct fh_call *call, fh_value indices, fh_value pooled)
{
    FH_TRY(fh_check_index_dtype(call, indices));
    return fh_check_same_shape(indices, pooled);
}

static int pool_with_indices(struct fh_call *call, bool is_adaptive, fh_value self,
                             const struct fh_axes *axes, fh_value out, fh_value indices)
{
    FH_TRY(fh_check_spatial_output(call, self, axes, out));
    FH_TRY(check_indices(call, indices, out));
    FH_TRY(fh_check_outputs_apart(indices, out));
    fh_store_pooling(call, (struct fh_pooling){.is_max = true, .is_adaptive = is_adaptive}, axes,
                     out, self, indices);
    return 0;
}

static int max_backward(struct fh_call *call, bool is_adaptive, fh_value gradOutput, fh_value self,
                        fh_value indices, const struct fh_axes *axes, fh_value gradInput)
{
    FH_TRY(fh_check_spatial_gradients(call, self, axes, gradOutput, gradInput));
    FH_TRY(check_indices(call, indices, gradOutput));
    struct fh_pooling pooling = {.is_max = true, .is_gradient = true, .is_adaptive = is_adaptive};
    fh_store_pooling(call, pooling, axes, gradInput, gradOutput, indices);
    return 0;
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
            return FH_REFUSE_AS_GAP("pads is %s; both ends of an axis must have the same",
                                    fh_list_text(ends, 4).chars);
        pads = (struct fh_items){pads.name, 2, {ends + 1}};
    }
    if (pads.size > 0)
        arrays.padding = pads;
    FH_TRY(find_windows(call, self, 2, arrays, ceilMode, &axes));
    FH_TRY(fh_check_spatial_output(call, self, &axes, out));
    fh_store_pooling(call, (struct fh_pooling){.is_max = true}, &axes, out, self, NULL);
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
        return pool_with_indices(call, false, self, &axes, out, indices);                          \
    }                                                                                              \
    FH_OPERATOR(name##Backward, (header "_backward.h", FH_ON_FLOATS), FH_IN(gradOutput),           \
                FH_IN(self), FH_IN(indices), WINDOW_PARAMETERS, FH_OUT(gradInput))                 \
    {                                                                                              \
        struct fh_axes axes;                                                                       \
        FH_TRY(find_windows(call, self, count, WINDOWS, ceilMode, &axes));                         \
        return max_backward(call, false, gradOutput, self, indices, &axes, gradInput);             \
    }

MAX_POOLING(aclnnMaxPool2dWithIndices, "aclnn_max_pool2d_with_indices", 2)
MAX_POOLING(aclnnMaxPool3dWithArgmax, "aclnn_max_pool3d_with_argmax", 3)

/* A mask has a row of bytes for each element of a window. Here a channel's INT32 indices fill the
 * start of its first row and go on in its second. `mask` becomes that part, or NULL if the windows
 * have one element, since their indices say nothing. */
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
static struct fh_value_data *recast(struct fh_call *call, fh_value temporary, aclDataType dtype,
                                    fh_value model)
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
    fh_value flat_indices =
        indices ? fh_temporary(call, ACL_INT32, out->view.rank, out->view.dims) : NULL;
    fh_store_pooling(call, (struct fh_pooling){.is_max = true}, &axes, out, self, flat_indices);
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
    struct fh_value_data *flat_indices = NULL;
    if (indices) {
        flat_indices = recast(call, fh_dense_copy(call, indices, ACL_INT8), ACL_INT32, gradOutput);
        flat_indices->name = indices->name;
    }
    /* A window of one element is its own average, which needs no indices. */
    fh_store_pooling(call, (struct fh_pooling){.is_max = indices != NULL, .is_gradient = true},
                     &axes, gradInput, gradOutput, flat_indices);
    return 0;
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
        return max_backward(call, true, gradOutput, self, indices, &axes, gradInput);              \
    }

static int adaptive_max(struct fh_call *call, int count, fh_value self, struct fh_items outputSize,
                        fh_value out, fh_value indices)
{
    struct fh_axes axes;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_find_axes_of(self, count, true, &axes));
    FH_TRY(check_indices_fit(self, &axes));
    FH_TRY(fh_read_output_size(outputSize, 0, &axes));
    return pool_with_indices(call, true, self, &axes, out, indices);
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
    return fh_store_at_indices(call, out, count, FH_REPLACES, self, indices);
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
