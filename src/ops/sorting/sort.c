/* Sorting. It is always stable, so equal elements keep their order. */
#include "ops/core/declare.h"
#include "ops/core/reshape.h"
#include "ops/core/sort_step.h"

/* A negative `kept` is the whole line. */
static int sort(struct fh_call *call, fh_value self, int64_t dim, bool descends, int64_t kept,
                struct fh_sorted out)
{
    int axis;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, out.values, FH_DTYPE(self->view.dtype)));
    FH_TRY(fh_check_dtype(call, out.positions, FH_I64));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    struct fh_view shape = self->view;
    self = fh_with_an_axis(call, self);
    if (kept > self->view.dims[axis])
        return FH_REFUSE("k is %" PRId64 "; it must be at most the size of axis %d, %" PRId64, kept,
                         axis, self->view.dims[axis]);
    if (kept >= 0)
        shape.dims[axis] = kept;
    FH_TRY(fh_check_shape(out.values, shape.rank, shape.dims));
    FH_TRY(fh_check_shape(out.positions, shape.rank, shape.dims));
    FH_TRY(fh_check_outputs_apart(out.values, out.positions));
    out.values = out.values ? fh_with_an_axis(call, out.values) : NULL;
    out.positions = fh_with_an_axis(call, out.positions);
    fh_store_sorted(call, out, self, axis, descends);
    return 0;
}

/* The torch-npu wheel says that a card does not sort DOUBLE. */
FH_OPERATOR(aclnnSort, ("aclnn_sort.h", FH_REAL_OR_BOOL), FH_IN(self), FH_PLAIN(bool, stable),
            FH_PLAIN(int64_t, dim), FH_PLAIN(bool, descending), FH_OUT(valuesOut),
            FH_OUT(indicesOut))
{
    (void)stable;
    return sort(call, self, dim, descending, -1, (struct fh_sorted){valuesOut, indicesOut});
}

FH_OPERATOR(aclnnArgsort, ("aclnn_argsort.h", FH_REAL_OR_BOOL), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_PLAIN(bool, descending), FH_OUT(out))
{
    return sort(call, self, dim, descending, -1, (struct fh_sorted){NULL, out});
}

FH_OPERATOR(aclnnTopk, ("aclnn_topk.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_PLAIN(int64_t, k), FH_PLAIN(int64_t, dim), FH_PLAIN(bool, largest),
            FH_PLAIN(bool, sorted), FH_OUT(valuesOut), FH_OUT(indicesOut))
{
    (void)sorted;
    FH_TRY(fh_check_choice("k", k, 0, INT64_MAX, "0 or more"));
    return sort(call, self, dim, largest, k, (struct fh_sorted){valuesOut, indicesOut});
}
