#include "ops/core/declare.h"

/* PyTorch lets these stand among tensors of any shape. */
static bool is_placeholder(const struct fh_view *view)
{
    return view->rank == 1 && view->count == 0;
}

static int find_joined_shape(struct fh_list tensors, int64_t dim, int *axis, struct fh_view *joined)
{
    fh_value model = tensors.items[0];
    for (int64_t i = 1; i < tensors.size && is_placeholder(&model->view); i++)
        model = tensors.items[i];
    FH_TRY(fh_check_rank(model, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", dim, model->view.rank, axis));
    *joined = model->view;
    int64_t total = 0;
    for (int64_t i = 0; i < tensors.size; i++) {
        fh_value member = tensors.items[i];
        if (is_placeholder(&member->view))
            continue;
        joined->dims[*axis] = member->view.dims[*axis];
        if (!fh_same_shape(&member->view, joined))
            return FH_REFUSE("%s has shape %s; outside axis %d it must have that of %s, %s",
                             member->name, fh_shape_text(member).chars, *axis, model->name,
                             fh_shape_text(model).chars);
        if (__builtin_add_overflow(total, member->view.dims[*axis], &total))
            return FH_REFUSE("the sizes of the tensors along axis %d add up to more than 63 bits",
                             *axis);
    }
    joined->dims[*axis] = total;
    return 0;
}

static void decompose_cat(struct fh_call *call, const struct fh_step *step,
                          const fh_value *operands)
{
    int axis = __builtin_ctz(step->axes);
    int64_t start = 0;
    for (int i = 1; i < step->operand_count; i++) {
        int64_t length = operands[i]->view.dims[axis];
        fh_store(call, fh_slice(call, operands[0], axis, start, length),
                 fh_cast(call, operands[i], step->dtype));
        start += length;
    }
}

/* Tensors of a lower rank than `out` are stacked along a new axis. */
static void store_joined(struct fh_call *call, fh_value out, struct fh_list tensors, int axis,
                         aclDataType dtype)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_CAT);
    step->axes = 1U << axis;
    step->dtype = dtype;
    fh_add_operand(step, out, FH_WRITE);
    for (int64_t i = 0; i < tensors.size; i++) {
        struct fh_value_data member = *tensors.items[i];
        if (member.view.count == 0)
            continue;
        if (member.view.rank < out->view.rank)
            fh_insert_axis(&member.view, axis);
        fh_add_operand(step, &member, FH_READ);
    }
    fh_end_coarse_step(call, step, decompose_cat);
}

FH_OPERATOR(aclnnCat, ("aclnn_cat.h", FH_COMMON), FH_LIST_IN(tensors), FH_PLAIN(int64_t, dim),
            FH_OUT(out))
{
    aclDataType dtype = ACL_DT_UNDEFINED;
    struct fh_view joined;
    int axis;
    for (int64_t i = 0; i < tensors.size; i++) {
        FH_TRY(fh_check_listed(call, tensors.items[i]));
        FH_TRY(fh_promote_with(tensors.items[i], &dtype));
    }
    FH_TRY(fh_check_result(call, out, dtype));
    FH_TRY(find_joined_shape(tensors, dim, &axis, &joined));
    FH_TRY(fh_check_shape(out, joined.rank, joined.dims));
    store_joined(call, out, tensors, axis, dtype);
    return 0;
}

FH_OPERATOR(aclnnStack, ("aclnn_stack.h", FH_ALL), FH_LIST_IN(tensors), FH_PLAIN(int64_t, dim),
            FH_OUT(out))
{
    aclDataType dtype = ACL_DT_UNDEFINED;
    fh_value model = tensors.items[0];
    int axis;
    for (int64_t i = 0; i < tensors.size; i++) {
        FH_TRY(fh_check_listed(call, tensors.items[i]));
        FH_TRY(fh_promote_with(tensors.items[i], &dtype));
        FH_TRY(fh_check_same_shape(tensors.items[i], model));
    }
    FH_TRY(fh_check_result(call, out, dtype));
    FH_TRY(fh_check_rank(model, 0, FH_MAX_RANK - 1));
    FH_TRY(fh_find_axis("dim", dim, model->view.rank + 1, &axis));
    struct fh_view shape = fh_with_axis_at(call, model, axis)->view;
    FH_TRY(call->status);
    shape.dims[axis] = tensors.size;
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));
    store_joined(call, out, tensors, axis, dtype);
    return 0;
}
