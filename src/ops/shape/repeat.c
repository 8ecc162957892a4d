#include "base/integers.h"
#include "ops/core/declare.h"

struct split_axis {
    int64_t size, to_stride, from_stride;
};

/* Keeps the axes sorted by size, the largest first. */
static void insert_axis(struct split_axis *axes, int *count, struct split_axis axis)
{
    if (axis.size == 1)
        return;
    int place = (*count)++;
    for (; place > 0 && axes[place - 1].size < axis.size; place--)
        axes[place] = axes[place - 1];
    axes[place] = axis;
}

/* A repeated axis is two. If that makes more than a view has, the smallest become steps. */
static void store_split(struct fh_call *call, fh_value out, fh_value self,
                        const struct split_axis *axes, int count)
{
    for (int64_t part = 0, done = 0; done < out->view.count && call->status == 0; part++) {
        struct fh_value_data *to = fh_derive(call, out), *from = fh_derive(call, self);
        to->view.rank = from->view.rank = (int)fh_min(count, FH_MAX_RANK);
        for (int axis = 0; axis < to->view.rank; axis++) {
            to->view.dims[axis] = from->view.dims[axis] = axes[axis].size;
            to->view.strides[axis] = axes[axis].to_stride;
            from->view.strides[axis] = axes[axis].from_stride;
        }
        for (int64_t axis = FH_MAX_RANK, rest = part; axis < count; rest /= axes[axis++].size) {
            to->view.offset += rest % axes[axis].size * axes[axis].to_stride;
            from->view.offset += rest % axes[axis].size * axes[axis].from_stride;
        }
        fh_remeasure(&to->view);
        fh_remeasure(&from->view);
        fh_store(call, to, from);
        done += to->view.count;
    }
}

static void store_repeats(struct fh_call *call, fh_value out, fh_value self, const int64_t *repeats)
{
    struct split_axis axes[2 * FH_MAX_RANK];
    int count = 0;
    for (int axis = 0; axis < out->view.rank; axis++) {
        int64_t size = self->view.dims[axis], stride = out->view.strides[axis];
        insert_axis(axes, &count, (struct split_axis){size, stride, self->view.strides[axis]});
        insert_axis(axes, &count,
                    (struct split_axis){repeats[axis], repeats[axis] > 1 ? stride * size : 0, 0});
    }
    store_split(call, out, self, axes, count);
}

FH_OPERATOR(aclnnRepeat, ("aclnn_repeat.h", FH_ALL), FH_IN(self), FH_INTEGERS(repeats), FH_OUT(out))
{
    const struct fh_view *given = &self->view;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    if (repeats.size < given->rank || repeats.size > FH_MAX_RANK)
        return FH_REFUSE("repeats has %" PRId64 " items; it must have %d to %d", repeats.size,
                         given->rank, FH_MAX_RANK);
    int rank = (int)repeats.size, repeated = 0;
    int64_t own[FH_MAX_RANK], dims[FH_MAX_RANK];
    bool is_valid = true;
    for (int axis = 0; axis < rank; axis++) {
        own[axis] = axis < rank - given->rank ? 1 : given->dims[axis - (rank - given->rank)];
        is_valid = is_valid && repeats.integers[axis] >= 0 &&
                   !__builtin_mul_overflow(own[axis], repeats.integers[axis], &dims[axis]);
        repeated += repeats.integers[axis] > 1;
    }
    if (!is_valid)
        return FH_REFUSE("repeats is %s; none may be negative or overflow",
                         fh_list_text(repeats.integers, rank).chars);
    FH_TRY(fh_check_quantity(call, "the number of axes that repeat", repeated));
    FH_TRY(fh_check_shape(out, rank, dims));
    if (out->view.count > 0)
        store_repeats(call, out, fh_broadcast(call, self, rank, own), repeats.integers);
    return 0;
}

/* `strides` are the distances in `out` between the first copies of self's elements. */
static void store_interleaved(struct fh_call *call, fh_value out, fh_value self,
                              const int64_t *strides, struct split_axis copies)
{
    struct split_axis axes[FH_MAX_RANK + 1];
    int count = 0;
    for (int axis = 0; axis < self->view.rank; axis++)
        insert_axis(
            axes, &count,
            (struct split_axis){self->view.dims[axis], strides[axis], self->view.strides[axis]});
    insert_axis(axes, &count, copies);
    store_split(call, out, self, axes, count);
}

static int check_output_size(fh_value self, int64_t size, int64_t repeats, int64_t *output_size)
{
    int64_t given = *output_size;
    if (repeats < 0 || __builtin_mul_overflow(size, repeats, output_size))
        return FH_REFUSE("repeats is %" PRId64 "; it must not be negative or overflow", repeats);
    if (given != *output_size && self->view.count > 0)
        return FH_REFUSE("outputSize is %" PRId64 "; it must be %" PRId64, given, *output_size);
    return 0;
}

/* This and the next take nothing complex, since the torch-npu wheel drops the conjugation of
 * `self`. */
FH_OPERATOR(aclnnRepeatInterleaveIntWithDim, ("aclnn_repeat_interleave.h", FH_ALL & ~FH_CPLX),
            FH_IN(self), FH_PLAIN(int64_t, repeats), FH_PLAIN(int64_t, dim),
            FH_PLAIN(int64_t, outputSize), FH_OUT(out))
{
    int axis;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_rank(self, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    FH_TRY(check_output_size(self, self->view.dims[axis], repeats, &outputSize));
    struct fh_view shape = self->view, spread = out->view;
    shape.dims[axis] = outputSize;
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));
    if (out->view.count == 0)
        return 0;
    spread.strides[axis] *= self->view.dims[axis] > 1 ? repeats : 0;
    store_interleaved(call, out, self, spread.strides,
                      (struct split_axis){repeats, out->view.strides[axis], 0});
    return 0;
}

FH_OPERATOR(aclnnRepeatInterleaveInt, ("aclnn_repeat_interleave.h", FH_ALL & ~FH_CPLX), FH_IN(self),
            FH_PLAIN(int64_t, repeats), FH_PLAIN(int64_t, outputSize), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(check_output_size(self, self->view.count, repeats, &outputSize));
    FH_TRY(fh_check_shape(out, 1, &outputSize));
    if (out->view.count == 0)
        return 0;
    struct fh_view spread = self->view;
    fh_make_dense(&spread);
    for (int axis = 0; axis < spread.rank; axis++)
        spread.strides[axis] *= spread.dims[axis] > 1 ? repeats * out->view.strides[0] : 0;
    store_interleaved(call, out, self, spread.strides,
                      (struct split_axis){repeats, out->view.strides[0], 0});
    return 0;
}
