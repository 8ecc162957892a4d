/* Operators that move elements. Most are a copy between two derived views. */
#include "base/integers.h"
#include "ops/planners.h"
#include "ops/promotion.h"
#include "ops/steps.h"

enum { MOST_REPEATED_AXES = 4 };

int fh_plan_cast(struct fh_call *call)
{
    const struct fh_operand *self = call->given[0].tensor, *out = call->out;
    aclFormat own = call->work->arguments[self->source].format,
              format = call->work->arguments[out->source].format;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_named_dtype(out, &call->given[1]));
    FH_TRY(fh_check_same_shape(out, self));
    if (format != own)
        return FH_REFUSE("out has format %d; it must have that of self, %d", (int)format, (int)own);
    fh_add_copy(call, out, self, out->view.dtype);
    return 0;
}

int fh_plan_copy(struct fh_call *call)
{
    const struct fh_operand *out = call->out;
    struct fh_operand source = *call->given[1].tensor;
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_listed(call, &source));
    if (source.view.count == 1) /* PyTorch copies the shape [1] to [] */
        source.view.rank = 0;
    FH_TRY(fh_check_broadcasts_to(&source, out->name, out->view.rank, out->view.dims));
    fh_add_copy(call, out, &source, out->view.dtype);
    return 0;
}

int fh_plan_permute(struct fh_call *call)
{
    const struct fh_view *self = &call->given[0].tensor->view;
    const struct fh_given *order = &call->given[1];
    unsigned axes;
    FH_TRY(fh_check_kept_dtype(call));
    if (order->size != self->rank)
        return FH_REFUSE("dims is %s; it must give each of self's %d axes",
                         fh_list_text(order->items, order->size).chars, self->rank);
    FH_TRY(fh_find_axes(order, self->rank, &axes));
    struct fh_operand permuted = *call->given[0].tensor;
    for (int axis = 0; axis < self->rank; axis++) {
        int64_t from = order->items[axis] + (order->items[axis] < 0 ? self->rank : 0);
        permuted.view.dims[axis] = self->dims[from];
        permuted.view.strides[axis] = self->strides[from];
    }
    FH_TRY(fh_check_shape(call->out, self->rank, permuted.view.dims));
    fh_add_copy(call, call->out, &permuted, self->dtype);
    return 0;
}

int fh_plan_flip(struct fh_call *call)
{
    struct fh_operand flipped = *call->given[0].tensor;
    struct fh_view *view = &flipped.view;
    unsigned axes;
    FH_TRY(fh_check_kept_dtype(call));
    FH_TRY(fh_find_axes(&call->given[1], view->rank, &axes));
    FH_TRY(fh_check_same_shape(call->out, &flipped));
    for (int axis = 0; axis < view->rank && view->count > 0; axis++)
        if (axes & 1U << axis) {
            view->offset += (view->dims[axis] - 1) * view->strides[axis];
            view->strides[axis] = -view->strides[axis];
        }
    fh_add_copy(call, call->out, &flipped, view->dtype);
    return 0;
}

/* PyTorch lets these stand among tensors of any shape. */
static bool is_placeholder(const struct fh_view *view)
{
    return view->rank == 1 && view->count == 0;
}

static int find_joined_shape(const struct fh_call *call, int *axis, struct fh_view *joined)
{
    const struct fh_given *list = &call->given[0];
    const struct fh_operand *model = &list->members[0].operand;
    for (int64_t i = 1; i < list->size && is_placeholder(&model->view); i++)
        model = &list->members[i].operand;
    FH_TRY(fh_check_rank(model, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", call->given[1].number.integer, model->view.rank, axis));
    *joined = model->view;
    int64_t total = 0;
    for (int64_t i = 0; i < list->size; i++) {
        const struct fh_operand *member = &list->members[i].operand;
        if (is_placeholder(&member->view))
            continue;
        joined->dims[*axis] = member->view.dims[*axis];
        if (!fh_same_shape(&member->view, joined))
            return FH_REFUSE("%s has shape %s; outside axis %d it must have that of %s, %s",
                             member->name, fh_list_text(member->view.dims, member->view.rank).chars,
                             *axis, model->name,
                             fh_list_text(model->view.dims, model->view.rank).chars);
        if (__builtin_add_overflow(total, member->view.dims[*axis], &total))
            return FH_REFUSE("the sizes of the tensors along axis %d add up to more than 63 bits",
                             *axis);
    }
    joined->dims[*axis] = total;
    return 0;
}

int fh_plan_cat(struct fh_call *call)
{
    const struct fh_given *list = &call->given[0];
    aclDataType dtype = ACL_DT_UNDEFINED;
    struct fh_view joined;
    int axis;
    for (int64_t i = 0; i < list->size; i++) {
        FH_TRY(fh_check_listed(call, &list->members[i].operand));
        FH_TRY(fh_promote_with(&list->members[i].operand, &dtype));
    }
    FH_TRY(fh_check_result(call, dtype));
    FH_TRY(find_joined_shape(call, &axis, &joined));
    FH_TRY(fh_check_shape(call->out, joined.rank, joined.dims));

    FH_TRY(fh_reserve_steps(call->work, list->size));
    struct fh_operand part = *call->out;
    for (int64_t i = 0, done = 0; i < list->size; i++) {
        const struct fh_operand *member = &list->members[i].operand;
        if (member->view.count == 0)
            continue;
        part.view.offset = call->out->view.offset + done * part.view.strides[axis];
        part.view.dims[axis] = member->view.dims[axis];
        fh_remeasure(&part.view);
        fh_add_copy(call, &part, member, dtype);
        done += member->view.dims[axis];
    }
    return 0;
}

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
static int add_repeats(struct fh_call *call, const struct fh_view *self, const int64_t *repeats)
{
    struct fh_operand to = *call->out, from = *call->given[0].tensor;
    struct split_axis axes[2 * FH_MAX_RANK];
    int count = 0;
    for (int axis = 0; axis < to.view.rank; axis++) {
        int64_t stride = to.view.strides[axis];
        insert_axis(axes, &count,
                    (struct split_axis){self->dims[axis], stride, self->strides[axis]});
        insert_axis(axes, &count,
                    (struct split_axis){repeats[axis],
                                        repeats[axis] > 1 ? stride * self->dims[axis] : 0, 0});
    }
    to.view.rank = from.view.rank = (int)fh_min(count, FH_MAX_RANK);
    for (int axis = 0; axis < to.view.rank; axis++) {
        to.view.dims[axis] = from.view.dims[axis] = axes[axis].size;
        to.view.strides[axis] = axes[axis].to_stride;
        from.view.strides[axis] = axes[axis].from_stride;
    }
    fh_remeasure(&to.view);
    fh_remeasure(&from.view);
    int64_t steps = call->out->view.count / to.view.count;
    FH_TRY(fh_reserve_steps(call->work, steps));
    for (int64_t i = 0; i < steps; i++) {
        struct fh_operand *operands = fh_add_copy(call, &to, &from, self->dtype)->operands;
        for (int64_t axis = FH_MAX_RANK, rest = i; axis < count; rest /= axes[axis++].size) {
            operands[0].view.offset += rest % axes[axis].size * axes[axis].to_stride;
            operands[1].view.offset += rest % axes[axis].size * axes[axis].from_stride;
        }
    }
    return 0;
}

int fh_plan_repeat(struct fh_call *call)
{
    const struct fh_view *given = &call->given[0].tensor->view;
    const struct fh_given *repeats = &call->given[1];
    FH_TRY(fh_check_kept_dtype(call));
    if (repeats->size < given->rank || repeats->size > FH_MAX_RANK)
        return FH_REFUSE("repeats has %" PRId64 " items; it must have %d to %d", repeats->size,
                         given->rank, FH_MAX_RANK);
    int rank = (int)repeats->size, repeated = 0;
    int64_t own[FH_MAX_RANK], dims[FH_MAX_RANK];
    bool is_valid = true;
    for (int axis = 0; axis < rank; axis++) {
        own[axis] = axis < rank - given->rank ? 1 : given->dims[axis - (rank - given->rank)];
        is_valid = is_valid && repeats->items[axis] >= 0 &&
                   !__builtin_mul_overflow(own[axis], repeats->items[axis], &dims[axis]);
        repeated += repeats->items[axis] > 1;
    }
    if (!is_valid || repeated > MOST_REPEATED_AXES)
        return FH_REFUSE("repeats is %s; none may be negative or overflow, and a card repeats at "
                         "most %d axes at once",
                         fh_list_text(repeats->items, rank).chars, MOST_REPEATED_AXES);
    FH_TRY(fh_check_shape(call->out, rank, dims));
    struct fh_view self;
    fh_broadcast_view(&self, given, rank, own);
    return call->out->view.count == 0 ? 0 : add_repeats(call, &self, repeats->items);
}

/* Keeps (i, j) where side * (diagonal + i - j) is not negative. */
static int plan_triangle(struct fh_call *call, int side)
{
    const struct fh_operand *self = call->given[0].tensor;
    int rank = self->view.rank;
    FH_TRY(fh_check_kept_dtype(call));
    FH_TRY(fh_check_same_shape(call->out, self));
    if (rank == 0) {
        fh_add_copy(call, call->out, self, self->view.dtype);
        return 0;
    }
    FH_TRY(fh_check_rank(self, 2, FH_MAX_RANK));
    struct fh_plan *step = fh_add_formula(call, call->out, FH_SELECT, self->view.dtype);
    struct fh_view *keeps = fh_add_counter(step, ACL_BOOL);
    keeps->offset = side * fh_max(-keeps->dims[rank - 2],
                                  fh_min(call->given[1].number.integer, keeps->dims[rank - 1]));
    keeps->strides[rank - 2] = side;
    keeps->strides[rank - 1] = -side;
    fh_add_input(step, self, FH_READ | FH_PARTLY_USED);
    fh_add_constant(step, fh_integer_scalar(0), true);
    return 0;
}

int fh_plan_tril(struct fh_call *call)
{
    return plan_triangle(call, 1);
}

int fh_plan_triu(struct fh_call *call)
{
    return plan_triangle(call, -1);
}

int fh_plan_where(struct fh_call *call)
{
    const struct fh_given *given = call->given;
    aclDataType dtype;
    FH_TRY(fh_check_dtype(call, given[0].name, given[0].tensor->view.dtype, FH_BOOL | FH_U8, ""));
    FH_TRY(fh_promote(call, &given[1], 2, &dtype));
    FH_TRY(fh_check_result(call, dtype));
    FH_TRY(fh_check_broadcast(call, given, 3));
    struct fh_plan *step = fh_add_formula(call, call->out, FH_SELECT, dtype);
    for (int i = 0; i < 3; i++)
        fh_add_input(step, given[i].tensor, FH_READ | (i > 0 ? FH_PARTLY_USED : 0));
    return 0;
}
