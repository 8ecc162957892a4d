#include "base/integers.h"
#include "ops/core/declare.h"

enum { MOST_REPEATED_AXES = 4 };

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
    for (int64_t part = 0, done = 0; done < out->view.count && call->status == 0; part++) {
        struct fh_term *to = fh_derive(call, out), *from = fh_derive(call, self);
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
    if (!is_valid || repeated > MOST_REPEATED_AXES)
        return FH_REFUSE("repeats is %s; none may be negative or overflow, and a card repeats at "
                         "most %d axes at once",
                         fh_list_text(repeats.integers, rank).chars, MOST_REPEATED_AXES);
    FH_TRY(fh_check_shape(out, rank, dims));
    if (out->view.count > 0)
        store_repeats(call, out, fh_broadcast(call, self, rank, own), repeats.integers);
    return 0;
}
