#include "ops/core/checks.h"

#include "ops/core/card.h"

static FH_OFF_PATH int refuse_dtype(const struct fh_call *call, const char *name, aclDataType dtype,
                                    fh_dtype_set allowed)
{
    /* The operator's own list, perhaps with a bool that another input would promote. */
    if ((allowed | FH_BOOL) == (call->info->dtypes | FH_BOOL) || fh_card_lists(call, name, dtype))
        return fh_refuse_uncomputed(call, name, dtype, allowed);
    return FH_REFUSE("%s has dtype %s; it must be one of %s", name, fh_dtype_text(dtype).chars,
                     fh_dtype_set_text(allowed).chars);
}

int fh_check_dtype_given(const struct fh_call *call, const char *name, aclDataType dtype,
                         fh_dtype_set allowed)
{
    return fh_dtype_in(dtype, allowed) ? 0 : refuse_dtype(call, name, dtype, allowed);
}

int fh_check_dtype(const struct fh_call *call, fh_value value, fh_dtype_set allowed)
{
    return value ? fh_check_dtype_given(call, value->name, value->view.dtype, allowed) : 0;
}

int fh_check_listed(const struct fh_call *call, fh_value tensor)
{
    return fh_check_dtype(call, tensor, call->info->dtypes);
}

int fh_check_kept_dtype(const struct fh_call *call, fh_value input, fh_value out)
{
    FH_TRY(fh_check_listed(call, input));
    return fh_check_same_dtype(out, input);
}

int fh_check_index_dtype(const struct fh_call *call, fh_value index)
{
    return fh_check_dtype(call, index, FH_I32 | FH_I64);
}

int fh_check_same_dtype(fh_value value, fh_value model)
{
    if (value->view.dtype == model->view.dtype)
        return 0;
    return FH_REFUSE("%s has dtype %s; it must have that of %s, %s", value->name,
                     fh_dtype_text(value->view.dtype).chars, model->name,
                     fh_dtype_text(model->view.dtype).chars);
}

int fh_check_named_dtype(fh_value value, aclDataType dtype)
{
    if (value->view.dtype == dtype)
        return 0;
    return FH_REFUSE("%s has dtype %s; it must have the one that dtype gives, %s", value->name,
                     fh_dtype_text(value->view.dtype).chars, fh_dtype_text(dtype).chars);
}

int fh_check_same_shape(fh_value value, fh_value model)
{
    if (!value || fh_same_shape(&value->view, &model->view))
        return 0;
    return FH_REFUSE("%s has shape %s; it must have that of %s, %s", value->name,
                     fh_shape_text(value).chars, model->name, fh_shape_text(model).chars);
}

int fh_check_shape(fh_value value, int rank, const int64_t *dims)
{
    if (!value || (value->view.rank == rank &&
                   memcmp(value->view.dims, dims, (size_t)rank * sizeof *dims) == 0))
        return 0;
    return FH_REFUSE("%s has shape %s; it must have %s", value->name, fh_shape_text(value).chars,
                     fh_list_text(dims, rank).chars);
}

int fh_check_same_size(struct fh_list list, struct fh_list model)
{
    if (list.size == model.size)
        return 0;
    return FH_REFUSE("%s has %" PRId64 " members; it must have as many as %s, %" PRId64, list.name,
                     list.size, model.name, model.size);
}

int fh_check_size(struct fh_view *view)
{
    if (fh_measure(view->dims, view->strides, view->rank, 0, view->width, &view->count,
                   &view->span_bytes))
        return 0;
    return FH_REFUSE("the arguments make the shape %s, whose size in bytes does not fit 63 bits",
                     fh_list_text(view->dims, view->rank).chars);
}

int fh_check_rank(fh_value value, int least, int most)
{
    int rank = value->view.rank;
    if (rank >= least && rank <= most)
        return 0;
    if (least == most)
        return FH_REFUSE("%s has rank %d; it must have %d", value->name, rank, least);
    return FH_REFUSE("%s has rank %d; it must have %d to %d", value->name, rank, least, most);
}

int fh_broadcast_with(fh_value value, int *rank, int64_t *dims)
{
    const struct fh_view *view = &value->view;
    /* The first value sets the shape. A copy of a fixed size is the quickest. */
    if (*rank == 0) {
        *rank = view->rank;
        memcpy(dims, view->dims, sizeof view->dims);
        return 0;
    }
    int same = 0;
    while (view->rank == *rank && same < *rank && view->dims[same] == dims[same])
        same++;
    if (same == *rank)
        return 0;
    int wider = view->rank > *rank ? view->rank : *rank;
    int64_t result[FH_MAX_RANK];
    for (int back = 1; back <= wider; back++) {
        int64_t own = back <= view->rank ? view->dims[view->rank - back] : 1,
                other = back <= *rank ? dims[*rank - back] : 1;
        if (own != other && own != 1 && other != 1)
            return FH_REFUSE("%s has shape %s, which does not broadcast with %s", value->name,
                             fh_list_text(view->dims, view->rank).chars,
                             fh_list_text(dims, *rank).chars);
        result[wider - back] = own == 1 ? other : own;
    }
    *rank = wider;
    for (int axis = 0; axis < wider; axis++)
        dims[axis] = result[axis];
    return 0;
}

int fh_check_broadcasts_to(fh_value value, const char *target, int rank, const int64_t *dims)
{
    if (fh_broadcasts_to(&value->view, rank, dims))
        return 0;
    return FH_REFUSE("%s has shape %s; it must broadcast to that of %s, %s", value->name,
                     fh_shape_text(value).chars, target, fh_list_text(dims, rank).chars);
}

int fh_check_broadcast(struct fh_list inputs, fh_value out)
{
    int rank = 0;
    int64_t dims[FH_MAX_RANK];
    for (int i = 0; i < inputs.size; i++)
        FH_TRY(fh_broadcast_with(inputs.items[i], &rank, dims));
    return fh_check_shape(out, rank, dims);
}

int fh_check_inner_sizes(fh_value a, fh_value b)
{
    if (a->view.dims[a->view.rank - 1] == b->view.dims[b->view.rank > 1 ? b->view.rank - 2 : 0])
        return 0;
    return FH_REFUSE("%s has shape %s and %s %s; the sizes that are summed over must be equal",
                     a->name, fh_shape_text(a).chars, b->name, fh_shape_text(b).chars);
}

int fh_find_matmul_shape(fh_value a, fh_value b, struct fh_view *shape)
{
    struct fh_text name = {""};
    struct fh_value_data batch = {name.chars, .view = b->view};
    FH_TRY(fh_check_inner_sizes(a, b));
    *shape = a->view;
    shape->rank -= 2;
    batch.view.rank -= 2;
    if (!fh_broadcasts_to(&batch.view, shape->rank, shape->dims))
        fh_append(&name, "the batch of %s", b->name);
    FH_TRY(fh_broadcast_with(&batch, &shape->rank, shape->dims));
    shape->dims[shape->rank++] = a->view.dims[a->view.rank - 2];
    shape->dims[shape->rank++] = b->view.dims[b->view.rank - 1];
    return 0;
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

int fh_find_axes(struct fh_items array, int rank, unsigned *axes)
{
    *axes = 0;
    for (int64_t i = 0; i < array.size; i++) {
        int axis;
        FH_TRY(fh_find_axis(array.name, array.integers[i], rank, &axis));
        if (*axes & 1U << axis)
            return FH_REFUSE("%s is %s; it must not give an axis twice", array.name,
                             fh_list_text(array.integers, array.size).chars);
        *axes |= 1U << axis;
    }
    return 0;
}

int fh_apply_output_mask(struct fh_items mask, int count, const struct fh_masked_output *outputs)
{
    if (mask.size != count)
        return FH_REFUSE("%s has %" PRId64 " items; it must have %d", mask.name, mask.size, count);
    for (int i = 0; i < count; i++)
        if (!mask.bools[i])
            *outputs[i].value = NULL;
        else if (!*outputs[i].value)
            return FH_FAIL(ACLNN_ERR_PARAM_NULLPTR, "%s is NULL, but %s[%d] asks for it",
                           outputs[i].name, mask.name, i);
    return 0;
}

int fh_check_absent(struct fh_list tensors, const char *feature)
{
    for (int64_t i = 0; i < tensors.size; i++)
        if (tensors.items[i] && tensors.items[i]->view.count > 0)
            return FH_REFUSE_AS_GAP("%s is given; it must be NULL, since Foothill does not have %s",
                                    tensors.items[i]->name, feature);
    return 0;
}

int fh_check_choice(const char *name, int64_t number, int64_t least, int64_t most,
                    const char *meanings)
{
    return number >= least && number <= most
               ? 0
               : FH_REFUSE("%s is %" PRId64 "; it must be %s", name, number, meanings);
}

int fh_check_supported(const char *name, int64_t number, int64_t least, int64_t most,
                       const char *meanings)
{
    return number >= least && number <= most
               ? 0
               : FH_REFUSE_AS_GAP("%s is %" PRId64 "; it must be %s", name, number, meanings);
}

int fh_find_word(const char *name, const char *given, const char *const *words, int *position)
{
    struct fh_text list = {""};
    for (*position = 0; words[*position]; ++*position)
        if (strcmp(words[*position], given) == 0)
            return 0;
    for (*position = 0; *words; words++)
        fh_append_item(&list, *words);
    return FH_REFUSE_AS_GAP("%s is \"%.40s\"; it must be one of %s", name, given, list.chars);
}
