#include "ops/checks.h"

#include "plan/overlap.h"

static FH_OFF_PATH int refuse_dtype(const struct fh_call *call, const char *name, aclDataType dtype,
                   fh_dtype_set allowed, const char *condition)
{
    return FH_REFUSE("%s has dtype %s; on %s it must be one of %s%s", name,
                     fh_dtype_text(dtype).chars, call->chip->name, fh_dtype_set_text(allowed).chars,
                     condition);
}

int fh_check_dtype(const struct fh_call *call, const char *name, aclDataType dtype,
                   fh_dtype_set allowed, const char *condition)
{
    allowed = fh_dtypes_on(call->chip, allowed);
    return fh_dtype_in(dtype, allowed) ? 0 : refuse_dtype(call, name, dtype, allowed, condition);
}

int fh_check_listed(const struct fh_call *call, const struct fh_operand *tensor)
{
    return fh_check_dtype(call, tensor->name, tensor->view.dtype, call->op->dtypes, "");
}

int fh_check_index_dtype(const struct fh_call *call, const struct fh_operand *index)
{
    return fh_check_dtype(call, index->name, index->view.dtype, FH_I32 | FH_I64, "");
}

int fh_check_same_dtype(const struct fh_operand *operand, const struct fh_operand *model)
{
    if (operand->view.dtype == model->view.dtype)
        return 0;
    return FH_REFUSE("%s has dtype %s; it must have that of %s, %s", operand->name,
                     fh_dtype_text(operand->view.dtype).chars, model->name,
                     fh_dtype_text(model->view.dtype).chars);
}

int fh_check_same_shape(const struct fh_operand *operand, const struct fh_operand *model)
{
    const struct fh_view *a = &operand->view;
    const struct fh_view *b = &model->view;
    if (fh_same_shape(a, b))
        return 0;
    return FH_REFUSE("%s has shape %s; it must have that of %s, %s", operand->name,
                     fh_list_text(a->dims, a->rank).chars, model->name,
                     fh_list_text(b->dims, b->rank).chars);
}

int fh_check_distinct_elements(const struct fh_operand *output)
{
    enum fh_overlap overlap = fh_view_overlaps_itself(&output->view);
    if (overlap == FH_DISJOINT)
        return 0;
    return FH_REFUSE("%s (%s) %s; each element of an output needs an address of its own",
                     output->name, fh_view_text(&output->view).chars,
                     overlap == FH_OVERLAPPING
                         ? "overlaps itself"
                         : "is too tangled to show that it does not overlap itself");
}
