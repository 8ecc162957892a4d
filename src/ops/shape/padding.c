/* Padding. Its arrays have a pair for each axis, the last axis first, and a negative item crops. */
#include "ops/core/resample.h"

static int check_amounts(struct fh_items padding)
{
    for (int64_t i = 0; i < padding.size; i++)
        if (padding.integers[i] < -INT32_MAX || padding.integers[i] > INT32_MAX)
            return FH_REFUSE("%s is %s; its items must be within %d of 0", padding.name,
                             fh_list_text(padding.integers, padding.size).chars, INT32_MAX);
    return 0;
}

FH_OPERATOR(aclnnConstantPadNd, ("aclnn_constant_pad_nd.h", FH_ALL, .follows_pytorch = true),
            FH_IN(self), FH_INTEGERS(pad), FH_SCALAR(value), FH_OUT(out))
{
    struct fh_view shape = self->view;
    int64_t before[FH_MAX_RANK] = {0};
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_dtype(call, value, FH_ALL));
    if (pad.size % 2 != 0 || pad.size / 2 > shape.rank)
        return FH_REFUSE("pad has %" PRId64 " items; it must have a pair for each of up to %d axes",
                         pad.size, shape.rank);
    FH_TRY(check_amounts(pad));
    for (int i = 0, axis = shape.rank - 1; i < pad.size; i += 2, axis--) {
        before[axis] = pad.integers[i];
        if (__builtin_add_overflow(shape.dims[axis], pad.integers[i] + pad.integers[i + 1],
                                   &shape.dims[axis]) ||
            shape.dims[axis] < 0)
            return FH_REFUSE("pad is %s; it must not crop more than self has, %s",
                             fh_list_text(pad.integers, pad.size).chars, fh_shape_text(self).chars);
    }
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));
    value = fh_fill_value_as(call, value, shape.dtype);
    if (self->view.count == 0)
        fh_store(call, out, value);
    else
        fh_store_padded(call, out, self, before, value);
    return 0;
}

static void reflect(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    int64_t source = fh_max(output - axis->before, axis->before - output);
    fh_add_tap(taps, fh_min(source, 2 * (axis->inputs - 1) - source), 1);
}

static void replicate(const struct fh_axis *axis, int64_t output, struct fh_taps *taps)
{
    fh_add_tap(taps, fh_max(0, fh_min(output - axis->before, axis->inputs - 1)), 1);
}

enum edge { REFLECTS, REPLICATES };

static int find_padding(fh_value self, int count, enum edge edge, struct fh_items padding,
                        struct fh_axes *axes)
{
    FH_TRY(fh_find_axes_of(self, count, true, axes));
    if (padding.size != 2 * count)
        return FH_REFUSE("padding has %" PRId64 " items; it must have %d", padding.size, 2 * count);
    FH_TRY(check_amounts(padding));
    for (int i = 0; i < count; i++) {
        struct fh_axis *axis = &axes->each[count - 1 - i];
        axis->list = edge == REFLECTS ? reflect : replicate;
        axis->before = padding.integers[2 * i];
        axis->after = padding.integers[2 * i + 1];
        axis->outputs += axis->before + axis->after;
        if (axis->outputs < 0 ||
            (edge == REFLECTS && fh_max(axis->before, axis->after) >= axis->inputs))
            return FH_REFUSE("padding is %s; it must not crop more than self has, %s, and a "
                             "reflection must be shorter than its axis",
                             fh_list_text(padding.integers, padding.size).chars,
                             fh_shape_text(self).chars);
    }
    return 0;
}

static int pad(struct fh_call *call, int count, enum edge edge, fh_value self,
               struct fh_items padding, fh_value out)
{
    struct fh_axes axes;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(find_padding(self, count, edge, padding, &axes));
    FH_TRY(fh_check_spatial_output(call, self, &axes, out));
    fh_store(call, out, fh_resample_nearest(call, self, &axes));
    return 0;
}

static int unpad(struct fh_call *call, int count, enum edge edge, fh_value gradOutput,
                 fh_value self, struct fh_items padding, fh_value gradInput)
{
    struct fh_axes axes;
    FH_TRY(find_padding(self, count, edge, padding, &axes));
    FH_TRY(fh_check_spatial_gradients(call, self, &axes, gradOutput, gradInput));
    fh_store(call, gradInput, fh_resample_backward(call, gradOutput, &axes));
    return 0;
}

#define PADDING(name, header, count, edge)                                                         \
    FH_OPERATOR(name, (header ".h", FH_COMMON, .follows_pytorch = true), FH_IN(self),              \
                FH_INTEGERS(padding), FH_OUT(out))                                                 \
    {                                                                                              \
        return pad(call, count, edge, self, padding, out);                                         \
    }                                                                                              \
    FH_OPERATOR(name##Backward, (header "_backward.h", FH_FLT | FH_F64, .follows_pytorch = true),  \
                FH_IN(gradOutput), FH_IN(self), FH_INTEGERS(padding), FH_OUT(gradInput))           \
    {                                                                                              \
        return unpad(call, count, edge, gradOutput, self, padding, gradInput);                     \
    }

PADDING(aclnnReflectionPad1d, "aclnn_reflection_pad1d", 1, REFLECTS)
PADDING(aclnnReflectionPad2d, "aclnn_reflection_pad2d", 2, REFLECTS)
PADDING(aclnnReflectionPad3d, "aclnn_reflection_pad3d", 3, REFLECTS)
PADDING(aclnnReplicationPad1d, "aclnn_replication_pad1d", 1, REPLICATES)
PADDING(aclnnReplicationPad2d, "aclnn_replication_pad2d", 2, REPLICATES)
PADDING(aclnnReplicationPad3d, "aclnn_replication_pad3d", 3, REPLICATES)
