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

int fh_check_kept_dtype(const struct fh_call *call)
{
    FH_TRY(fh_check_listed(call, call->given[0].tensor));
    return fh_check_same_dtype(call->out, call->given[0].tensor);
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

int fh_check_named_dtype(const struct fh_operand *operand, const struct fh_given *dtype)
{
    if (operand->view.dtype == dtype->number.integer)
        return 0;
    return FH_REFUSE("%s has dtype %s; it must have the one that %s gives, %s", operand->name,
                     fh_dtype_text(operand->view.dtype).chars, dtype->name,
                     fh_dtype_text((aclDataType)dtype->number.integer).chars);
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

int fh_check_shape(const struct fh_operand *operand, int rank, const int64_t *dims)
{
    const struct fh_view *view = &operand->view;
    if (view->rank == rank && memcmp(view->dims, dims, (size_t)rank * sizeof *dims) == 0)
        return 0;
    return FH_REFUSE("%s has shape %s; it must have %s", operand->name,
                     fh_list_text(view->dims, view->rank).chars, fh_list_text(dims, rank).chars);
}

int fh_check_size(struct fh_view *view)
{
    if (fh_measure(view->dims, view->strides, view->rank, 0, view->width, &view->count,
                   &view->span_bytes))
        return 0;
    return FH_REFUSE("the arguments make the shape %s, whose size in bytes does not fit 63 bits",
                     fh_list_text(view->dims, view->rank).chars);
}

int fh_check_rank(const struct fh_operand *operand, int least, int most)
{
    int rank = operand->view.rank;
    if (rank >= least && rank <= most)
        return 0;
    if (least == most)
        return FH_REFUSE("%s has rank %d; it must have %d", operand->name, rank, least);
    return FH_REFUSE("%s has rank %d; it must have %d to %d", operand->name, rank, least, most);
}

int fh_broadcast_with(const struct fh_operand *operand, int *rank, int64_t *dims)
{
    const struct fh_view *view = &operand->view;
    int wider = view->rank > *rank ? view->rank : *rank;
    int64_t result[FH_MAX_RANK];
    for (int back = 1; back <= wider; back++) {
        int64_t own = back <= view->rank ? view->dims[view->rank - back] : 1,
                other = back <= *rank ? dims[*rank - back] : 1;
        if (own != other && own != 1 && other != 1)
            return FH_REFUSE("%s has shape %s, which does not broadcast with %s", operand->name,
                             fh_list_text(view->dims, view->rank).chars,
                             fh_list_text(dims, *rank).chars);
        result[wider - back] = own == 1 ? other : own;
    }
    *rank = wider;
    for (int axis = 0; axis < wider; axis++)
        dims[axis] = result[axis];
    return 0;
}

int fh_check_broadcasts_to(const struct fh_operand *operand, const char *target, int rank,
                           const int64_t *dims)
{
    const struct fh_view *view = &operand->view;
    bool fits = view->rank <= rank;
    for (int back = 1; fits && back <= view->rank; back++)
        fits = view->dims[view->rank - back] == 1 ||
               view->dims[view->rank - back] == dims[rank - back];
    return fits ? 0
                : FH_REFUSE("%s has shape %s; it must broadcast to that of %s, %s", operand->name,
                            fh_list_text(view->dims, view->rank).chars, target,
                            fh_list_text(dims, rank).chars);
}

int fh_check_broadcast(const struct fh_call *call, const struct fh_given *given, int count)
{
    int rank = 0;
    int64_t dims[FH_MAX_RANK];
    for (int i = 0; i < count; i++)
        if (given[i].tensor)
            FH_TRY(fh_broadcast_with(given[i].tensor, &rank, dims));
    return fh_check_shape(call->out, rank, dims);
}

int fh_find_axis(const char *name, int64_t number, int rank, int *axis)
{
    rank = rank > 0 ? rank : 1;
    if (number < -rank || number >= rank)
        return FH_REFUSE("%s gives the axis %" PRId64 "; it must be in [%d, %d)", name, number,
                         -rank, rank);
    *axis = (int)(number < 0 ? number + rank : number);
    return 0;
}

int fh_find_axes(const struct fh_given *array, int rank, unsigned *axes)
{
    *axes = 0;
    for (int64_t i = 0; i < array->size; i++) {
        int axis;
        FH_TRY(fh_find_axis(array->name, array->items[i], rank, &axis));
        if (*axes & 1U << axis)
            return FH_REFUSE("%s is %s; it must not give an axis twice", array->name,
                             fh_list_text(array->items, array->size).chars);
        *axes |= 1U << axis;
    }
    return 0;
}

int fh_check_choice(const struct fh_given *given, int64_t least, int64_t most, const char *meanings)
{
    int64_t number = given->number.integer;
    return number >= least && number <= most
               ? 0
               : FH_REFUSE("%s is %" PRId64 "; it must be %s", given->name, number, meanings);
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
