/* Padding. Its arrays have a pair for each axis, the last axis first, and a negative item crops. */
#include "base/integers.h"
#include "ops/core/spatial_axes.h"

static int check_amounts(struct fh_items padding)
{
    for (int64_t i = 0; i < padding.size; i++)
        if (padding.integers[i] < -INT32_MAX || padding.integers[i] > INT32_MAX)
            return FH_REFUSE("%s is %s; its items must be within %d of 0", padding.name,
                             fh_list_text(padding.integers, padding.size).chars, INT32_MAX);
    return 0;
}

FH_OPERATOR(aclnnConstantPadNd, ("aclnn_constant_pad_nd.h", FH_ALL), FH_IN(self), FH_INTEGERS(pad),
            FH_SCALAR(value), FH_OUT(out))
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

enum edge { REFLECTS, REPLICATES };

/* A stretch of a padded axis, whose elements are those of the input from `source` on, by `step`. */
struct stretch {
    int64_t start, length, source, step;
};

enum side { INSIDE, BEFORE, AFTER };

/* Cropping may leave it empty. */
static struct stretch stretch_of(const struct fh_axis *axis, enum edge edge, enum side side)
{
    int64_t first = fh_max(-axis->before, side == INSIDE  ? 0
                                          : side == AFTER ? axis->inputs
                                                          : INT64_MIN);
    int64_t end = fh_min(axis->inputs + axis->after, side == INSIDE   ? axis->inputs
                                                     : side == BEFORE ? 0
                                                                      : INT64_MAX);
    struct stretch stretch = {first + axis->before, fh_max(end - first, 0), first, 1};
    if (side != INSIDE) {
        int64_t border = side == BEFORE ? 0 : axis->inputs - 1;
        stretch.step = edge == REFLECTS ? -1 : 0;
        stretch.source = border + stretch.step * (first - border);
    }
    return stretch;
}

/* A block is one stretch of each axis. Block 0 is the inside, and the rest lie around it. */
static int count_blocks(const struct fh_axes *axes)
{
    return axes->count == 1 ? 3 : axes->count == 2 ? 9 : 27;
}

/* Narrows both tensors to a block: `plain` to the elements that it is made from, of which there is
 * one along a replicated axis. Gives a bit for each axis along which the two run opposite ways. */
static unsigned take_block(struct fh_call *call, const struct fh_axes *axes, enum edge edge,
                           int block, fh_value *padded, fh_value *plain)
{
    unsigned reversed = 0;
    for (int i = 0; i < axes->count && (*padded)->view.count > 0; i++, block /= 3) {
        struct stretch own = stretch_of(&axes->each[i], edge, (enum side)(block % 3));
        int axis = (*padded)->view.rank - axes->count + i;
        *padded = fh_slice(call, *padded, axis, own.length > 0 ? own.start : 0, own.length);
        if (own.length > 0)
            *plain = fh_slice(call, *plain, axis, own.source - (own.step < 0 ? own.length - 1 : 0),
                              own.step == 0 ? 1 : own.length);
        reversed |= (unsigned)(own.step < 0) << axis;
    }
    return reversed;
}

static int find_padding(fh_value self, int count, enum edge edge, struct fh_items padding,
                        struct fh_axes *axes)
{
    FH_TRY(fh_find_axes_of(self, count, true, axes));
    if (padding.size != 2 * count)
        return FH_REFUSE("padding has %" PRId64 " items; it must have %d", padding.size, 2 * count);
    FH_TRY(check_amounts(padding));
    for (int i = 0; i < count; i++) {
        struct fh_axis *axis = &axes->each[count - 1 - i];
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
    for (int block = 0; block < count_blocks(&axes); block++) {
        fh_value to = out, from = self;
        unsigned reversed = take_block(call, &axes, edge, block, &to, &from);
        if (to->view.count > 0)
            fh_store(call, to, fh_flipped(call, from, reversed));
    }
    return 0;
}

static unsigned replicated_axes(fh_value padded, fh_value plain)
{
    unsigned axes = 0;
    for (int axis = 0; axis < padded->view.rank; axis++)
        axes |= (unsigned)(padded->view.dims[axis] != plain->view.dims[axis]) << axis;
    return axes;
}

static int unpad(struct fh_call *call, int count, enum edge edge, fh_value gradOutput,
                 fh_value self, struct fh_items padding, fh_value gradInput)
{
    struct fh_axes axes;
    FH_TRY(find_padding(self, count, edge, padding, &axes));
    FH_TRY(fh_check_spatial_gradients(call, self, &axes, gradOutput, gradInput));
    const struct fh_view *shape = &gradInput->view;
    aclDataType dtype = fh_computing_dtype(shape->dtype);
    fh_value sums =
        dtype == shape->dtype ? gradInput : fh_temporary(call, dtype, shape->rank, shape->dims);
    for (int block = 0; block < count_blocks(&axes); block++) {
        fh_value from = gradOutput, to = sums;
        unsigned reversed = take_block(call, &axes, edge, block, &from, &to);
        if (block == 0 && from->view.count < shape->count)
            fh_store(call, sums, fh_integer(call, 0));
        if (from->view.count == 0)
            continue;
        from = from->view.count > to->view.count
                   ? fh_reduce(call, FH_SUM, dtype, from, replicated_axes(from, to))
                   : fh_flipped(call, from, reversed);
        fh_store(call, to,
                 block == 0 ? from : fh_map(call, FH_ADD, dtype, fh_as_written(call, to), from));
    }
    if (sums != gradInput)
        fh_store(call, gradInput, sums);
    return 0;
}

#define PADDING(name, header, count, edge)                                                         \
    FH_OPERATOR(name, (header ".h", FH_COMMON), FH_IN(self), FH_INTEGERS(padding), FH_OUT(out))    \
    {                                                                                              \
        return pad(call, count, edge, self, padding, out);                                         \
    }                                                                                              \
    FH_OPERATOR(name##Backward, (header "_backward.h", FH_INEXACT), FH_IN(gradOutput),             \
                FH_IN(self), FH_INTEGERS(padding), FH_OUT(gradInput))                              \
    {                                                                                              \
        return unpad(call, count, edge, gradOutput, self, padding, gradInput);                     \
    }

PADDING(aclnnReflectionPad1d, "aclnn_reflection_pad1d", 1, REFLECTS)
PADDING(aclnnReflectionPad2d, "aclnn_reflection_pad2d", 2, REFLECTS)
PADDING(aclnnReflectionPad3d, "aclnn_reflection_pad3d", 3, REFLECTS)
PADDING(aclnnReplicationPad1d, "aclnn_replication_pad1d", 1, REPLICATES)
PADDING(aclnnReplicationPad2d, "aclnn_replication_pad2d", 2, REPLICATES)
PADDING(aclnnReplicationPad3d, "aclnn_replication_pad3d", 3, REPLICATES)
