#include "ops/selections.h"

#include "base/integers.h"
#include "ops/checks.h"
#include "ops/steps.h"
#include "plan/staging.h"

enum fh_update fh_update_for(const struct fh_view *target, enum fh_combination combination)
{
    static const enum fh_update sums[] = {
        [ACL_BOOL] = FH_ADD_BOOL,      [ACL_FLOAT16] = FH_ADD_F16, [ACL_BF16] = FH_ADD_BF16,
        [ACL_FLOAT] = FH_ADD_F32,      [ACL_DOUBLE] = FH_ADD_F64,  [ACL_COMPLEX64] = FH_ADD_C64,
        [ACL_COMPLEX128] = FH_ADD_C128};
    int width_rank = __builtin_ctz((unsigned)target->width);
    if (combination == FH_REPLACES)
        return FH_STORE_X8 + width_rank;
    enum fh_update sum = fh_dtype_in(target->dtype, FH_INT | FH_WIDE_UINT)
                             ? (enum fh_update)(FH_ADD_X8 + width_rank)
                             : sums[target->dtype];
    return combination == FH_ADDS ? sum : sum - FH_ADD_BOOL + FH_MUL_BOOL;
}

struct fh_operand fh_with_an_axis(const struct fh_operand *tensor)
{
    struct fh_operand copy = *tensor;
    if (copy.view.rank == 0) {
        copy.view.rank = 1;
        copy.view.dims[0] = copy.view.strides[0] = 1;
    }
    return copy;
}

static int check_index(const struct fh_call *call, const struct fh_operand *indexed, int axis,
                       const struct fh_operand *index)
{
    FH_TRY(fh_check_index_dtype(call, index));
    if (indexed->view.dims[axis] == 0 && index->view.count > 0)
        return FH_REFUSE("%s has %" PRId64 " elements; it must be empty, since axis %d of %s is",
                         index->name, index->view.count, axis, indexed->name);
    return 0;
}

int fh_select_slices(const struct fh_call *call, const struct fh_operand *indexed, int axis,
                     const struct fh_operand *index, struct fh_selection *selection,
                     struct fh_view *dense)
{
    FH_TRY(check_index(call, indexed, axis, index));
    FH_TRY(fh_check_rank(index, 0, FH_MAX_RANK + 1 - indexed->view.rank));
    int end = axis + index->view.rank;
    *selection = (struct fh_selection){.index_count = 1, .index_end = end, .indexed_axes = {axis}};
    *dense = (struct fh_view){.dtype = indexed->view.dtype,
                              .width = indexed->view.width,
                              .rank = indexed->view.rank - 1 + index->view.rank};
    for (int i = 0; i < dense->rank; i++) {
        int own = selection->own_axes[i] = i < axis ? i : i < end ? -1 : i - end + axis + 1;
        dense->dims[i] = own < 0 ? index->view.dims[i - axis] : indexed->view.dims[own];
    }
    return fh_check_size(dense);
}

int fh_select_elements(const struct fh_call *call, const struct fh_operand *indexed, int axis,
                       const struct fh_operand *index, struct fh_selection *selection,
                       struct fh_view *dense)
{
    const struct fh_view *own = &indexed->view;
    FH_TRY(check_index(call, indexed, axis, index));
    *selection =
        (struct fh_selection){.index_count = 1, .index_end = own->rank, .indexed_axes = {axis}};
    *dense = (struct fh_view){.dtype = own->dtype, .width = own->width, .rank = index->view.rank};
    memcpy(dense->dims, index->view.dims, sizeof dense->dims);
    FH_TRY(fh_check_size(dense));
    if (dense->count == 0)
        return 0;
    FH_TRY(fh_check_rank(index, own->rank, own->rank));
    for (int i = 0; i < own->rank; i++) {
        selection->own_axes[i] = i == axis ? -1 : i;
        if (i != axis && dense->dims[i] > own->dims[i])
            return FH_REFUSE(
                "%s has shape %s; outside axis %d it must be no larger than that of %s, %s",
                index->name, fh_list_text(dense->dims, dense->rank).chars, axis, indexed->name,
                fh_list_text(own->dims, own->rank).chars);
    }
    return 0;
}

void fh_add_scatter(struct fh_call *call, const struct fh_selection *selection,
                    enum fh_combination combination, const struct fh_operand *values,
                    const struct fh_operand *indices)
{
    struct fh_operand out = fh_with_an_axis(call->out),
                      self = fh_with_an_axis(call->given[0].tensor);
    bool is_in_place = call->op->is_in_place;
    if (values->view.count == 0) {
        if (!is_in_place)
            fh_add_copy(call, &out, &self, out.view.dtype);
        return;
    }
    struct fh_plan *step = fh_add_step(call, FH_STEP_SCATTER);
    step->selection = *selection;
    step->selection.update = fh_update_for(&out.view, combination);
    fh_add_operand(step, &out,
                   FH_WRITE |
                       (is_in_place ? FH_INDEXED | (combination == FH_REPLACES ? 0 : FH_READ) : 0));
    fh_add_operand(step, values, values->access ? FH_READ : 0);
    for (int i = 0; i < selection->index_count; i++)
        fh_add_operand(step, &indices[i], FH_READ);
    if (!is_in_place)
        fh_add_operand(step, &self,
                       FH_READ | FH_MAY_BE_OUTPUT |
                           (combination == FH_REPLACES ? FH_PARTLY_USED : 0));
}

int fh_add_temporary(struct fh_call *call, aclDataType dtype, int rank, const int64_t *dims,
                     struct fh_operand *temporary)
{
    *temporary = (struct fh_operand){"workspace",
                                     FH_READ,
                                     FH_FROM_WORKSPACE,
                                     {NULL, dtype, fh_dtype_width(dtype), .rank = rank}};
    struct fh_view *view = &temporary->view;
    memcpy(view->dims, dims, (size_t)rank * sizeof *dims);
    FH_TRY(fh_check_size(view));
    for (int64_t axis = rank - 1, stride = 1; axis >= 0 && view->count > 0; stride *= dims[axis--])
        view->strides[axis] = stride;
    fh_remeasure(view);
    view->offset = call->work->temporary_bytes / view->width;
    call->work->temporary_bytes +=
        fh_round_up(fh_min(view->span_bytes, INT64_MAX / 4), FH_WORKSPACE_ALIGNMENT);
    return 0;
}
