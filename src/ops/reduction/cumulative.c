/* Running products and extremes. */
#include "ops/core/declare.h"
#include "ops/core/reshape.h"
#include "ops/linalg/linalg_step.h"

/* Folds into every element `first + 2 * distance * i` the one at that distance before it. */
static void fold_pairs(struct fh_call *call, enum fh_formula formula, fh_value lines, int axis,
                       int64_t first, int64_t distance)
{
    int64_t length = lines->view.dims[axis];
    if (first >= length)
        return;
    int64_t step = 2 * distance, count = (length - 1 - first) / step + 1;
    fh_value later = fh_every_nth(call, lines, axis, first, step, count);
    fh_value earlier = fh_every_nth(call, lines, axis, first - distance, step, count);
    fh_store(call, later, fh_map(call, formula, lines->view.dtype, earlier, later));
}

/* Brent and Kung's scan, for a formula that is exactly associative. */
static fh_value scan(struct fh_call *call, enum fh_formula formula, aclDataType dtype,
                     fh_value input, int axis)
{
    fh_value lines = fh_dense_copy(call, input, dtype);
    int64_t distance = 1;
    for (; call->status == 0 && lines->view.count > 0 && distance <= lines->view.dims[axis] / 2;
         distance *= 2)
        fold_pairs(call, formula, lines, axis, 2 * distance - 1, distance);
    for (distance /= 2; distance > 0; distance /= 2)
        fold_pairs(call, formula, lines, axis, 3 * distance - 1, distance);
    return lines;
}

/* One factor at a time, since the product of a part could overflow where the whole does not. */
static fh_value multiply_in_order(struct fh_call *call, fh_value input, int axis)
{
    fh_value lines = fh_dense_copy(call, input, fh_linalg_dtype(input->view.dtype));
    int64_t dims[3] = {1, 1, 1};
    for (int i = 0; i < lines->view.rank; i++)
        dims[(i >= axis) + (i > axis)] *= lines->view.dims[i];
    fh_linalg_in_place(call, (struct fh_linalg){.routine = FH_CUMPROD_ROWS},
                       (struct fh_linalg_operands){.target = fh_in_shape(call, lines, 3, dims)});
    return lines;
}

static void decompose_scan(struct fh_call *call, const struct fh_step *step,
                           const fh_value *operands)
{
    int axis = __builtin_ctz(step->axes);
    aclDataType dtype = step->reduction.dtype;
    fh_value out = operands[0], input = operands[1];
    if (input->view.count == 0)
        return;
    if (step->reduction.reducer == FH_PRODUCT) {
        fh_store(call, out,
                 fh_dtype_in(dtype, FH_INEXACT)
                     ? multiply_in_order(call, fh_cast(call, input, dtype), axis)
                     : scan(call, FH_MUL, dtype, input, axis));
        return;
    }
    fh_value extremes =
        scan(call, step->reduction.reducer == FH_MAX ? FH_MAXIMUM : FH_MINIMUM, dtype, input, axis);
    fh_value leads =
        fh_map(call, FH_LOGICAL_OR, ACL_BOOL, fh_map(call, FH_EQ, dtype, input, extremes),
               fh_map(call, FH_NE, dtype, input, input));
    fh_value marks = fh_map(call, FH_SELECT, ACL_INT64, leads,
                            fh_positions_along(call, &input->view, axis), fh_integer(call, 0));
    fh_store(call, operands[2], scan(call, FH_MAXIMUM, ACL_INT64, marks, axis));
    fh_store(call, out, extremes);
}

/* Only an extreme has positions. */
static void store_scan(struct fh_call *call, enum fh_reducer reducer, fh_value out,
                       fh_value positions, fh_value input, int axis)
{
    out = fh_with_an_axis(call, out);
    input = fh_with_an_axis(call, input);
    positions = positions ? fh_with_an_axis(call, positions) : NULL;
    struct fh_step *step = fh_begin_step(call, FH_STEP_SEQUENTIAL_SCAN);
    step->reduction = (struct fh_reduction){reducer, out->view.dtype};
    step->axes = 1U << axis;
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, input, FH_READ | FH_MAY_BE_OUTPUT);
    fh_add_optional_operand(step, positions, FH_WRITE);
    fh_end_coarse_step(call, step, decompose_scan);
}

FH_OPERATOR(aclnnCumprod, ("aclnn_cumprod.h", FH_COMMON), FH_IN(input), FH_SCALAR(dim),
            FH_PLAIN(aclDataType, dtype), FH_OUT(out))
{
    int axis;
    FH_TRY(fh_check_listed(call, input));
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_named_dtype(out, dtype));
    FH_TRY(fh_check_dtype(call, dim, FH_INT));
    FH_TRY(fh_find_axis("dim", fh_scalar_number(dim).integer, input->view.rank, &axis));
    FH_TRY(fh_check_same_shape(out, input));
    store_scan(call, FH_PRODUCT, out, NULL, input, axis);
    return 0;
}

static int run_extremes(struct fh_call *call, enum fh_reducer reducer, fh_value self, int64_t dim,
                        fh_value values, fh_value indices)
{
    int axis;
    FH_TRY(fh_check_kept_dtype(call, self, values));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    FH_TRY(fh_check_positions_dtype(call, indices, self, axis));
    FH_TRY(fh_check_same_shape(values, self));
    FH_TRY(fh_check_same_shape(indices, self));
    FH_TRY(fh_check_outputs_apart(values, indices));
    store_scan(call, reducer, values, indices, self, axis);
    return 0;
}

FH_OPERATOR(aclnnCummax, ("aclnn_cummax.h", FH_REAL_OR_BOOL), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_OUT(valuesOut), FH_OUT(indicesOut))
{
    return run_extremes(call, FH_MAX, self, dim, valuesOut, indicesOut);
}

FH_OPERATOR(aclnnCummin, ("aclnn_cummin.h", FH_REAL_OR_BOOL), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_OUT(valuesOut), FH_OUT(indicesOut))
{
    return run_extremes(call, FH_MIN, self, dim, valuesOut, indicesOut);
}
