/* The distances between rows. Their differences are made a part at a time, to bound the workspace.
 */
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
static void store_distances(struct fh_call *call, fh_value out, fh_value from, fh_value to, float p)
{
    aclDataType dtype = fh_computing_dtype(out->view.dtype);
    fh_store(call, out,
             from->view.count == 0 ? FH_NUMBER(0)
                                   : fh_vector_norm(call, dtype, FH_OF(SUB, from, to), FH_NUMBER(p),
                                                    1U << (out->view.rank - 1)));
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
    if (out->view.count == 0)
        return 0;

    int axis = shape.rank - 2;
    int64_t rows = shape.dims[axis],
            step = fh_max(1, MOST_DIFFERENCES / (out->view.count / rows) / fh_max(1, width));
    x1 = fh_with_axis_at(call, x1, own + 1);
    x2 = fh_with_axis_at(call, x2, other);
    out = fh_with_axis_at(call, out, shape.rank);
    for (int64_t row = 0; row < rows && call->status == 0; row += step) {
        int64_t count = fh_min(step, rows - row);
        store_distances(call, fh_slice(call, out, axis, row, count),
                        fh_slice(call, x1, own, row, count), x2, p);
    }
    return 0;
}

FH_OPERATOR(aclnnPdist, ("aclnn_pdist.h", FH_ON_FLOATS), FH_IN(self), FH_PLAIN(float, p),
            FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_rank(self, 2, 2));
    FH_TRY(check_order(p));
    int64_t rows = self->view.dims[0], done = 0;
    FH_TRY(fh_check_choice("the number of rows of self", rows, 0, INT32_MAX, "under 2^31"));
    FH_TRY(fh_check_shape(out, 1, (int64_t[]){rows * (rows - 1) / 2}));
    out = fh_with_axis_at(call, out, 1);
    for (int64_t row = 1; row < rows && call->status == 0; done += rows - row, row++)
        store_distances(call, fh_slice(call, out, 0, done, rows - row),
                        fh_slice(call, self, 0, row - 1, 1),
                        fh_slice(call, self, 0, row, rows - row), p);
    return 0;
}
