/* The distances between rows. The decomposition makes their differences a part at a time, to bound
 * the workspace. */
#include "base/integers.h"
#include "ops/core/expressions.h"
#include "ops/core/reshape.h"
#include "ops/reduction/vector_norm.h"

enum { MOST_DIFFERENCES = 1 << 22 };

static int check_order(float p)
{
    return p >= 0 ? 0 : FH_REFUSE("p is %g; it must be 0 or more", p);
}

/* The rows broadcast, and `out` has an axis of size 1 in place of their last. */
static void store_norms(struct fh_call *call, fh_value out, fh_value from, fh_value to, float p)
{
    aclDataType dtype = from->view.dtype;
    fh_store(call, out,
             fh_vector_norm(call, dtype, FH_OF(SUB, from, to), FH_NUMBER(p),
                            1U << (out->view.rank - 1)));
}

static void store_condensed(struct fh_call *call, fh_value out, fh_value matrix, float p)
{
    int64_t rows = matrix->view.dims[0], done = 0;
    out = fh_with_axis_at(call, out, 1);
    for (int64_t row = 1; row < rows && call->status == 0; done += rows - row, row++)
        store_norms(call, fh_slice(call, out, 0, done, rows - row),
                    fh_slice(call, matrix, 0, row - 1, 1),
                    fh_slice(call, matrix, 0, row, rows - row), p);
}

static void decompose(struct fh_call *call, const struct fh_step *step, const fh_value *operands)
{
    fh_value out = operands[0], from = operands[FH_FROM_ROWS], to = operands[FH_TO_ROWS];
    if (step->distance.is_condensed) {
        store_condensed(call, out, from, step->distance.p);
        return;
    }
    int axis = out->view.rank - 2;
    int64_t rows = out->view.dims[axis],
            part = fh_max(1, MOST_DIFFERENCES / (out->view.count / rows) / to->view.dims[axis + 1]);
    from = fh_with_axis_at(call, from, axis + 1);
    to = fh_with_axis_at(call, to, axis);
    out = fh_with_axis_at(call, out, axis + 2);
    for (int64_t row = 0; row < rows && call->status == 0; row += part) {
        int64_t count = fh_min(part, rows - row);
        store_norms(call, fh_slice(call, out, axis, row, count),
                    fh_slice(call, from, axis, row, count), to, step->distance.p);
    }
}

/* As the step takes them: with the batch of `out`, unless that is a vector. */
static fh_value rows_for(struct fh_call *call, fh_value out, fh_value rows)
{
    struct fh_view shape = out->view;
    rows = fh_dense_input(call, rows, fh_computing_dtype(rows->view.dtype));
    if (shape.rank == 1 || call->status != 0)
        return rows;
    memcpy(shape.dims + shape.rank - 2, rows->view.dims + rows->view.rank - 2,
           2 * sizeof *shape.dims);
    return fh_broadcast(call, rows, shape.rank, shape.dims);
}

/* Without `to`, the distances are condensed. */
static void store_distances(struct fh_call *call, fh_value out, fh_value from, fh_value to, float p)
{
    if (out->view.count == 0 || from->view.count == 0) {
        fh_store(call, out, FH_NUMBER(0));
        return;
    }
    struct fh_distance distance = {p, .is_condensed = !to};
    fh_value dense = fh_dense_output(call, out, out->view.dtype);
    from = rows_for(call, out, from);
    to = to ? rows_for(call, out, to) : from;
    struct fh_step *step = fh_begin_step(call, FH_STEP_DISTANCE);
    step->distance = distance;
    fh_add_operand(step, dense, FH_WRITE);
    fh_add_operands(step, FH_VALUES(from, to), FH_READ);
    fh_end_coarse_step(call, step, decompose);
    fh_finish_dense_output(call, out, dense);
}

/* Each distance is from the differences, whatever `computeMode` allows. */
FH_OPERATOR(aclnnCdist, ("aclnn_cdist.h", FH_ON_FLOATS), FH_IN(x1), FH_IN(x2), FH_PLAIN(float, p),
            FH_PLAIN(int64_t, computeMode), FH_OUT(out))
{
    (void)computeMode;
    struct fh_view shape;
    FH_TRY(fh_check_kept_dtype(call, x1, out));
    FH_TRY(fh_check_same_dtype(x2, x1));
    FH_TRY(fh_check_rank(x1, 2, FH_MAX_RANK - 1));
    FH_TRY(fh_check_rank(x2, 2, FH_MAX_RANK - 1));
    FH_TRY(check_order(p));
    int own = x1->view.rank - 2, other = x2->view.rank - 2;
    int64_t width = x1->view.dims[own + 1];
    if (x2->view.dims[other + 1] != width)
        return FH_REFUSE("x1 has shape %s and x2 %s; their last sizes must be equal",
                         fh_shape_text(x1).chars, fh_shape_text(x2).chars);
    FH_TRY(fh_find_matmul_shape(x1, fh_with_axes_swapped(call, x2, other, other + 1), &shape));
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));
    store_distances(call, out, x1, x2, p);
    return 0;
}

FH_OPERATOR(aclnnPdist, ("aclnn_pdist.h", FH_ON_FLOATS), FH_IN(self), FH_PLAIN(float, p),
            FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_rank(self, 2, 2));
    FH_TRY(check_order(p));
    int64_t rows = self->view.dims[0];
    FH_TRY(fh_check_choice("the number of rows of self", rows, 0, INT32_MAX, "under 2^31"));
    FH_TRY(fh_check_shape(out, 1, (int64_t[]){rows * (rows - 1) / 2}));
    store_distances(call, out, self, NULL, p);
    return 0;
}

/* The slope of a norm along each difference, which is 0 where PyTorch takes it to be. */
static fh_value norm_slopes(struct fh_call *call, aclDataType dtype, fh_value differences,
                            fh_value norms, double p)
{
    fh_value zero = FH_NUMBER(0), sign = FH_OF(SIGN, differences);
    if (p == 1)
        return sign;
    if (isinf(p))
        return FH_OF(SELECT, FH_OF(EQ, FH_OF(ABS, differences), norms), sign, zero);
    fh_value ratio = FH_OF(DIV, differences, norms);
    return FH_OF(SELECT, FH_OF(EQ, p == 2 ? norms : differences, zero), zero,
                 p == 2 ? ratio
                        : FH_OF(MUL, sign, FH_OF(POW, FH_OF(ABS, ratio), FH_NUMBER(p - 1))));
}

/* The gradient of x1. An infinite order may come as -1. */
FH_OPERATOR(aclnnCdistBackward, ("aclnn_cdist_backward.h", FH_ON_FLOATS), FH_IN(grad), FH_IN(x1),
            FH_IN(x2), FH_IN(cdist), FH_PLAIN(float, p), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, grad, out));
    FH_TRY(fh_check_same_dtype(x1, grad));
    FH_TRY(fh_check_same_dtype(x2, grad));
    FH_TRY(fh_check_same_dtype(cdist, grad));
    FH_TRY(fh_check_rank(x1, 2, FH_MAX_RANK - 1));
    FH_TRY(fh_check_rank(x2, x1->view.rank, x1->view.rank));
    FH_TRY(check_order(p = p == -1 ? INFINITY : p));
    struct fh_view shape = x1->view;
    int axis = shape.rank - 2;
    int64_t rows = shape.dims[axis], others = shape.dims[axis] = x2->view.dims[axis];
    FH_TRY(fh_check_shape(x2, shape.rank, shape.dims));
    shape.dims[axis] = rows;
    shape.dims[axis + 1] = others;
    FH_TRY(fh_check_shape(grad, shape.rank, shape.dims));
    FH_TRY(fh_check_same_shape(cdist, grad));
    FH_TRY(fh_check_same_shape(out, x1));
    if (p == 0 || x2->view.count == 0) {
        fh_store(call, out, FH_NUMBER(0));
        return 0;
    }
    aclDataType dtype = fh_computing_dtype(out->view.dtype);
    int64_t part = fh_max(1, MOST_DIFFERENCES / x2->view.count);
    for (int64_t row = 0; row < rows && call->status == 0; row += part) {
        int64_t count = fh_min(part, rows - row);
        fh_value differences =
            FH_OF(SUB, fh_with_axis_at(call, fh_slice(call, x1, axis, row, count), axis + 1),
                  fh_with_axis_at(call, x2, axis));
        /* A maximum is found by equality, so it must not have been rounded. */
        fh_value norms =
            isinf(p) ? fh_reduce(call, FH_MAX, dtype, FH_OF(ABS, differences), 4U << axis)
                     : fh_with_axis_at(call, fh_slice(call, cdist, axis, row, count), axis + 2);
        fh_value terms =
            FH_OF(MUL, norm_slopes(call, dtype, differences, norms, p),
                  fh_with_axis_at(call, fh_slice(call, grad, axis, row, count), axis + 2));
        fh_store(call, fh_with_axis_at(call, fh_slice(call, out, axis, row, count), axis + 1),
                 fh_reduce(call, FH_SUM, dtype, terms, 2U << axis));
    }
    return 0;
}
