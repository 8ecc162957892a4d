/* The element of a line that has a given place in its order: extremes, medians and the k'th. */
#include "ops/core/declare.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/core/sort_step.h"

static int check_has_elements(fh_value self, unsigned axes)
{
    for (int axis = 0; axis < self->view.rank; axis++)
        if (axes & 1U << axis && self->view.dims[axis] == 0)
            return FH_REFUSE("self has shape %s; an empty axis has no element to choose",
                             fh_shape_text(self).chars);
    return 0;
}

/* One element of each line, and its position. The outputs get the rank of the lines. */
struct choice {
    fh_value lines;
    struct fh_sorted out;
    int axis;
};

static int begin_choice(struct fh_call *call, struct choice *choice, int64_t dim, bool keeps_axis)
{
    fh_value self = choice->lines;
    struct fh_sorted *out = &choice->out;
    FH_TRY(fh_check_kept_dtype(call, self, out->values));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &choice->axis));
    unsigned axes = 1U << choice->axis;
    FH_TRY(fh_check_positions_dtype(call, out->positions, self, choice->axis));
    FH_TRY(check_has_elements(self, axes));
    FH_TRY(fh_find_reduced_output(call, self, axes, keeps_axis, &out->values));
    FH_TRY(fh_find_reduced_output(call, self, axes, keeps_axis, &out->positions));
    FH_TRY(fh_check_outputs_apart(out->values, out->positions));
    choice->lines = fh_with_an_axis(call, self);
    out->values = fh_with_an_axis(call, out->values);
    out->positions = fh_with_an_axis(call, out->positions);
    return call->status;
}

static void store_choice(struct fh_call *call, const struct choice *choice, fh_value positions)
{
    fh_store(call, choice->out.values, fh_take_along(call, choice->lines, choice->axis, positions));
    fh_store(call, choice->out.positions, positions);
}

static int choose_extreme(struct fh_call *call, enum fh_reducer reducer, struct choice choice,
                          int64_t dim, bool keeps_axis)
{
    FH_TRY(begin_choice(call, &choice, dim, keeps_axis));
    store_choice(
        call, &choice,
        fh_reduce(call, reducer, choice.lines->view.dtype, choice.lines, 1U << choice.axis));
    return 0;
}

FH_OPERATOR(aclnnMaxDim, ("aclnn_max_dim.h", FH_REAL_OR_BOOL), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_PLAIN(bool, keepdim), FH_OUT(out), FH_OUT(indices))
{
    return choose_extreme(call, FH_ARGMAX, (struct choice){self, .out = {out, indices}}, dim,
                          keepdim);
}

FH_OPERATOR(aclnnMinDim, ("aclnn_min_dim.h", FH_REAL_OR_BOOL), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_PLAIN(bool, keepdim), FH_OUT(out), FH_OUT(indices))
{
    return choose_extreme(call, FH_ARGMIN, (struct choice){self, .out = {out, indices}}, dim,
                          keepdim);
}

static void decompose_nth_element(struct fh_call *call, const struct fh_step *step,
                                  const fh_value *operands)
{
    int axis = __builtin_ctz(step->axes);
    fh_value lines = operands[FH_SORTED_INPUT],
             ranks = step->operand_count > 2 ? operands[2] : NULL;
    int64_t kept = ranks ? lines->view.dims[axis] : (int64_t)step->value.x64[0] + 1;
    fh_value order = fh_sort(call, lines, axis, false, kept).positions;
    fh_store(call, operands[FH_SORTED_POSITIONS],
             ranks ? fh_take_along(call, order, axis, ranks)
                   : fh_slice(call, order, axis, kept - 1, 1));
}

/* The position of the element of each line that has a rank in its order. One scalar may give the
 * rank for all. */
static fh_value find_nth(struct fh_call *call, fh_value lines, int axis, fh_value ranks)
{
    struct fh_view shape = lines->view;
    shape.dims[axis] = 1;
    fh_value positions = fh_temporary(call, ACL_INT64, shape.rank, shape.dims);
    ranks = fh_materialise(call, ranks);
    struct fh_step *step = fh_begin_step(call, FH_STEP_NTH_ELEMENT);
    step->axes = 1U << axis;
    fh_add_operand(step, positions, FH_WRITE);
    fh_add_operand(step, lines, FH_READ);
    if (fh_is_scalar(ranks))
        step->value = ranks->element;
    else
        fh_add_operand(step, ranks, FH_READ);
    fh_end_coarse_step(call, step, decompose_nth_element);
    return positions;
}

FH_OPERATOR(aclnnKthvalue, ("aclnn_kthvalue.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_PLAIN(int64_t, k), FH_PLAIN(int64_t, dim), FH_PLAIN(bool, keepdim),
            FH_OUT(valuesOut), FH_OUT(indicesOut))
{
    struct choice choice = {self, .out = {valuesOut, indicesOut}};
    FH_TRY(begin_choice(call, &choice, dim, keepdim));
    int64_t length = choice.lines->view.dims[choice.axis];
    if (k < 1 || k > length)
        return FH_REFUSE("k is %" PRId64 "; it must be in [1, %" PRId64 "]", k, length);
    store_choice(call, &choice, find_nth(call, choice.lines, choice.axis, fh_integer(call, k - 1)));
    return 0;
}

/* The position of the lower middle element. A line with a NaN gives its first, or skips them. */
static fh_value find_medians(struct fh_call *call, fh_value lines, int axis, bool skips_nan)
{
    int64_t length = lines->view.dims[axis];
    if (!fh_dtype_in(lines->view.dtype, FH_INEXACT))
        return find_nth(call, lines, axis, fh_integer(call, (length - 1) / 2));
    fh_value numbers = fh_reduce(call, FH_SUM, ACL_INT64,
                                 fh_map(call, FH_EQ, lines->view.dtype, lines, lines), 1U << axis);
    fh_value middle =
        fh_map(call, FH_DIV_TRUNC, ACL_INT64,
               fh_map(call, FH_SUB, ACL_INT64, numbers, fh_integer(call, 1)), fh_integer(call, 2));
    fh_value has_middle = skips_nan
                              ? fh_cast(call, numbers, ACL_BOOL)
                              : fh_map(call, FH_EQ, ACL_INT64, numbers, fh_integer(call, length));
    fh_value otherwise = skips_nan ? fh_integer(call, (length - 1) / 2) : numbers;
    return find_nth(call, lines, axis,
                    fh_map(call, FH_SELECT, ACL_INT64, has_middle, middle, otherwise));
}

static int choose_medians(struct fh_call *call, bool skips_nan, struct choice choice, int64_t dim,
                          bool keeps_axis)
{
    FH_TRY(begin_choice(call, &choice, dim, keeps_axis));
    store_choice(call, &choice, find_medians(call, choice.lines, choice.axis, skips_nan));
    return 0;
}

FH_OPERATOR(aclnnMedianDim, ("aclnn_median.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_PLAIN(int64_t, dim), FH_PLAIN(bool, keepDim), FH_OUT(valuesOut), FH_OUT(indicesOut))
{
    return choose_medians(call, false, (struct choice){self, .out = {valuesOut, indicesOut}}, dim,
                          keepDim);
}

FH_OPERATOR(aclnnNanMedianDim, ("aclnn_median.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_PLAIN(int64_t, dim), FH_PLAIN(bool, keepDim), FH_OUT(valuesOut), FH_OUT(indicesOut))
{
    return choose_medians(call, true, (struct choice){self, .out = {valuesOut, indicesOut}}, dim,
                          keepDim);
}

static int choose_median(struct fh_call *call, bool skips_nan, fh_value self, fh_value out)
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_find_reduced_output(call, self, ~0U, false, &out));
    if (self->view.count == 0) {
        fh_store(call, out, fh_double(call, NAN));
        return 0;
    }
    fh_value line = fh_as_vector(call, self);
    fh_store_in_order(call, out,
                      fh_take_along(call, line, 0, find_medians(call, line, 0, skips_nan)));
    return 0;
}

FH_OPERATOR(aclnnMedian, ("aclnn_median.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_OUT(valuesOut))
{
    return choose_median(call, false, self, valuesOut);
}

FH_OPERATOR(aclnnNanMedian, ("aclnn_median.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self), FH_OUT(out))
{
    return choose_median(call, true, self, out);
}

static int find_both_extremes(struct fh_call *call, fh_value self, unsigned axes, bool keeps_axes,
                              fh_value least, fh_value greatest)
{
    FH_TRY(fh_check_kept_dtype(call, self, least));
    FH_TRY(fh_check_same_dtype(greatest, self));
    FH_TRY(check_has_elements(self, axes));
    FH_TRY(fh_find_reduced_output(call, self, axes, keeps_axes, &least));
    FH_TRY(fh_find_reduced_output(call, self, axes, keeps_axes, &greatest));
    FH_TRY(fh_check_outputs_apart(least, greatest));
    fh_store(call, least, fh_reduce(call, FH_MIN, self->view.dtype, self, axes));
    fh_store(call, greatest, fh_reduce(call, FH_MAX, self->view.dtype, self, axes));
    return 0;
}

FH_OPERATOR(aclnnAminmax, ("aclnn_aminmax.h", FH_REAL_OR_BOOL), FH_IN(self), FH_INTEGERS(dim),
            FH_PLAIN(bool, keepDim), FH_OUT(minOut), FH_OUT(maxOut))
{
    unsigned axes = ~0U;
    FH_TRY(fh_check_listed(call, self));
    if (dim.size > 0)
        FH_TRY(fh_find_axes(dim, self->view.rank, &axes));
    return find_both_extremes(call, self, axes, keepDim, minOut, maxOut);
}

FH_OPERATOR(aclnnAminmaxDim, ("aclnn_aminmax_dim.h", FH_REAL_OR_BOOL), FH_IN(self),
            FH_PLAIN(int64_t, dim), FH_PLAIN(bool, keepDim), FH_OUT(minOut), FH_OUT(maxOut))
{
    int axis;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    return find_both_extremes(call, self, 1U << axis, keepDim, minOut, maxOut);
}

FH_OPERATOR(aclnnAminmaxAll, ("aclnn_aminmax_all.h", FH_REAL_OR_BOOL), FH_IN(self), FH_OUT(minOut),
            FH_OUT(maxOut))
{
    return find_both_extremes(call, self, ~0U, false, minOut, maxOut);
}
