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

FH_OPERATOR(aclnnCat,
            ("aclnn_cat.h", FH_REAL_OR_BOOL | FH_C64, .results = FH_REAL_OR_BOOL | FH_C64),
            FH_LIST_IN(tensors), FH_PLAIN(int64_t, dim), FH_OUT(out))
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

    for (int64_t i = 0, done = 0; i < tensors.size; i++) {
        fh_value member = tensors.items[i];
        if (member->view.count == 0)
            continue;
        fh_store(call, fh_slice(call, out, axis, done, member->view.dims[axis]),
                 fh_cast(call, member, dtype));
        done += member->view.dims[axis];
    }
    return 0;
}
