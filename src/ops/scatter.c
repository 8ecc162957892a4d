/* The scatters along one axis. Their parameters start: self, dim, index, the values. */
#include <stdlib.h>

#include "ops/planners.h"
#include "ops/promotion.h"
#include "ops/selections.h"
#include "ops/steps.h"

struct scatter {
    struct fh_operand self, index, values;
    int axis;
    struct fh_selection selection;
    struct fh_view dense;
};

static int begin(struct fh_call *call, struct scatter *scatter)
{
    scatter->self = fh_with_an_axis(call->given[0].tensor);
    if (call->given[2].tensor)
        scatter->index = fh_with_an_axis(call->given[2].tensor);
    FH_TRY(fh_check_kept_dtype(call));
    FH_TRY(fh_check_same_shape(call->out, call->given[0].tensor));
    return fh_find_axis("dim", call->given[1].number.integer, scatter->self.view.rank,
                        &scatter->axis);
}

static int find_values(struct fh_call *call, struct scatter *scatter)
{
    const struct fh_given *given = &call->given[3];
    if (given->tensor) {
        scatter->values = fh_with_an_axis(given->tensor);
        return fh_check_same_dtype(given->tensor, &scatter->self);
    }
    FH_TRY(fh_check_dtype(call, given->name, given->scalar->dtype, FH_ALL, ""));
    scatter->selection.value =
        fh_convert_fill_value(given->name, given->scalar, scatter->dense.dtype);
    scatter->values = (struct fh_operand){given->name, 0, FH_FROM_NOWHERE, scatter->dense};
    return 0;
}

static int scatter_elements(struct fh_call *call, enum fh_combination combination)
{
    struct scatter scatter;
    const struct fh_view *dense = &scatter.dense;
    struct fh_view *values = &scatter.values.view;
    FH_TRY(begin(call, &scatter));
    FH_TRY(fh_select_elements(call, &scatter.self, scatter.axis, &scatter.index, &scatter.selection,
                              &scatter.dense));
    FH_TRY(find_values(call, &scatter));
    for (int axis = 0; dense->count > 0 && axis < dense->rank; axis++)
        if (values->rank != dense->rank || values->dims[axis] < dense->dims[axis])
            return FH_REFUSE(
                "%s has shape %s; it must have the rank of index, %s, and be no smaller",
                scatter.values.name, fh_list_text(values->dims, values->rank).chars,
                fh_list_text(dense->dims, dense->rank).chars);
    values->rank = dense->rank;
    memcpy(values->dims, dense->dims, sizeof dense->dims);
    fh_remeasure(values);
    fh_add_scatter(call, &scatter.selection, combination, &scatter.values, &scatter.index);
    return 0;
}

int fh_plan_scatter(struct fh_call *call)
{
    FH_TRY(fh_check_choice(&call->given[4], 0, 2, "0 (replace), 1 (add) or 2 (multiply)"));
    return scatter_elements(call, (enum fh_combination)call->given[4].number.integer);
}

int fh_plan_scatter_add(struct fh_call *call)
{
    return scatter_elements(call, FH_ADDS);
}

static int select_slices(struct fh_call *call, struct scatter *scatter)
{
    FH_TRY(fh_check_rank(&scatter->index, 0, 1));
    FH_TRY(fh_select_slices(call, &scatter->self, scatter->axis, &scatter->index,
                            &scatter->selection, &scatter->dense));
    FH_TRY(find_values(call, scatter));
    return fh_check_shape(&scatter->values, scatter->dense.rank, scatter->dense.dims);
}

int fh_plan_index_copy(struct fh_call *call)
{
    struct scatter scatter;
    FH_TRY(begin(call, &scatter));
    FH_TRY(select_slices(call, &scatter));
    fh_add_scatter(call, &scatter.selection, FH_REPLACES, &scatter.values, &scatter.index);
    return 0;
}

/* An alpha other than 1 scales the source into the workspace first. */
int fh_plan_index_add(struct fh_call *call)
{
    const struct fh_given *alpha = &call->given[4];
    struct scatter scatter;
    FH_TRY(begin(call, &scatter));
    FH_TRY(select_slices(call, &scatter));
    aclDataType dtype = scatter.dense.dtype;
    FH_TRY(fh_check_alpha(call, alpha, dtype));
    if (fh_scalar_number(alpha->scalar).real != 1) {
        struct fh_operand source = scatter.values;
        FH_TRY(fh_reserve_steps(call->work, 2));
        FH_TRY(fh_add_temporary(call, dtype, source.view.rank, source.view.dims, &scatter.values));
        struct fh_plan *scaling = fh_add_formula(call, &scatter.values, FH_MUL, dtype);
        fh_add_input(scaling, &source, FH_READ);
        fh_add_given(scaling, alpha, false);
    }
    fh_add_scatter(call, &scatter.selection, FH_ADDS, &scatter.values, &scatter.index);
    return 0;
}

/* An index on the host is checked at once, and kept with the work. */
static int keep_index(struct fh_call *call, const struct fh_given *given, int64_t bound,
                      struct fh_operand *index)
{
    for (int64_t i = 0; i < given->size; i++)
        if (given->items[i] < -bound || given->items[i] >= bound)
            return FH_REFUSE("index[%" PRId64 "] is %" PRId64 ", outside [%" PRId64 ", %" PRId64
                             ")",
                             i, given->items[i], -bound, bound);
    *index = (struct fh_operand){
        given->name,
        FH_READ,
        FH_FROM_CONSTANTS,
        {NULL, ACL_INT64, sizeof(int64_t), 1, .dims = {given->size}, .strides = {1}}};
    fh_remeasure(&index->view);
    if (given->size == 0)
        return 0;
    call->work->constant_bytes = index->view.span_bytes;
    call->work->constants = malloc((size_t)index->view.span_bytes);
    if (!call->work->constants)
        return FH_FAIL(ACLNN_ERR_INNER_CREATE_EXECUTOR,
                       "there is no host memory for a copy of index");
    memcpy(call->work->constants, given->items, (size_t)index->view.span_bytes);
    return 0;
}

int fh_plan_index_fill(struct fh_call *call)
{
    struct scatter scatter;
    FH_TRY(begin(call, &scatter));
    if (!call->given[2].tensor)
        FH_TRY(keep_index(call, &call->given[2], scatter.self.view.dims[scatter.axis],
                          &scatter.index));
    FH_TRY(select_slices(call, &scatter));
    scatter.selection.allows_negative = true;
    fh_add_scatter(call, &scatter.selection, FH_REPLACES, &scatter.values, &scatter.index);
    return 0;
}
