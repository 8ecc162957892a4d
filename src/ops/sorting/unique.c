/* Dropping repeats, of elements or of the slices along an axis. Results are always sorted. */
#include "ops/core/declare.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/core/sort_step.h"
#include "ops/indexing/selections.h"

/* Whether each element differs from the one before it along an axis. */
static fh_value find_starts(struct fh_call *call, fh_value items, int axis)
{
    int64_t rest = items->view.dims[axis] - 1;
    fh_value starts = fh_temporary(call, ACL_BOOL, items->view.rank, items->view.dims);
    fh_store(call, fh_slice(call, starts, axis, 0, 1), fh_integer(call, 1));
    fh_store(call, fh_slice(call, starts, axis, 1, rest),
             fh_map(call, FH_NE, items->view.dtype, fh_slice(call, items, axis, 1, rest),
                    fh_slice(call, items, axis, 0, rest)));
    return starts;
}

static fh_value number_runs(struct fh_call *call, fh_value starts)
{
    return fh_map(call, FH_SUB, ACL_INT64, fh_cumulative_sum(call, ACL_INT64, starts, 0),
                  fh_integer(call, 1));
}

/* Puts back what a sort along axis 0 has moved. */
static fh_value unsorted(struct fh_call *call, fh_value items, fh_value positions)
{
    fh_value back = fh_temporary(call, items->view.dtype, items->view.rank, items->view.dims);
    fh_store_along(call, back, fh_integer(call, 0), 0, positions, FH_REPLACES, items);
    return back;
}

/* A number for each row of a matrix, with the rows' order. Each round ranks the columns, and makes
 * one of each pair. */
static fh_value rank_rows(struct fh_call *call, fh_value matrix)
{
    int64_t rows = matrix->view.dims[0];
    for (int64_t columns = matrix->view.dims[1]; columns > 1 && call->status == 0;) {
        struct fh_sorted sorted = fh_sort(call, matrix, 0, false, rows);
        fh_value ranks = unsorted(call, number_runs(call, find_starts(call, sorted.values, 0)),
                                  sorted.positions);
        int64_t pairs = columns / 2;
        columns -= pairs;
        matrix = fh_every_nth(call, ranks, 1, 0, 2, columns);
        fh_value firsts = fh_slice(call, matrix, 1, 0, pairs);
        fh_store(call, firsts,
                 fh_map(call, FH_ADD_SCALED, ACL_INT64, fh_every_nth(call, ranks, 1, 1, 2, pairs),
                        firsts, fh_integer(call, rows)));
    }
    return fh_without_axis(call, matrix, 1);
}

static void decompose_lexsort(struct fh_call *call, const struct fh_step *step,
                              const fh_value *operands)
{
    (void)step;
    fh_store_sorted(call, (struct fh_sorted){NULL, operands[FH_SORTED_POSITIONS]},
                    rank_rows(call, operands[FH_SORTED_INPUT]), 0, false);
}

static fh_value order_rows(struct fh_call *call, fh_value matrix)
{
    fh_value positions = fh_temporary(call, ACL_INT64, 1, matrix->view.dims);
    struct fh_step *step = fh_begin_step(call, FH_STEP_LEXSORT);
    fh_add_operand(step, positions, FH_WRITE);
    fh_add_operand(step, matrix, FH_READ);
    fh_end_coarse_step(call, step, decompose_lexsort);
    return positions;
}

/* The last two may be absent. */
struct unique_outputs {
    fh_value values, inverse, counts;
};

/* One that is not asked for may have any shape. */
static int check_outputs(struct fh_call *call, fh_value self, struct unique_outputs *out,
                         bool wants_inverse, bool wants_counts)
{
    FH_TRY(fh_check_kept_dtype(call, self, out->values));
    FH_TRY(fh_check_dtype(call, out->inverse, FH_I64));
    FH_TRY(fh_check_dtype(call, out->counts, FH_I64));
    out->inverse = wants_inverse ? out->inverse : NULL;
    out->counts = wants_counts ? out->counts : NULL;
    FH_TRY(fh_check_outputs_apart(out->values, out->inverse));
    FH_TRY(fh_check_outputs_apart(out->values, out->counts));
    return fh_check_outputs_apart(out->inverse, out->counts);
}

/* `positions` says where each item was before a sort, and is absent if there was none. */
static void store_runs(struct fh_call *call, struct unique_outputs out, fh_value starts,
                       fh_value positions)
{
    fh_value runs = number_runs(call, starts);
    if (out.counts) {
        fh_value counts = fh_temporary(call, ACL_INT64, 1, runs->view.dims);
        fh_store_along(call, counts, fh_integer(call, 0), 0, runs, FH_ADDS, fh_integer(call, 1));
        fh_store_selected(call, out.counts, fh_temporary(call, ACL_INT64, 1, (int64_t[]){1}),
                          counts, fh_cast(call, counts, ACL_BOOL));
        fh_share_decided_size(call, out.counts);
    }
    if (out.inverse)
        fh_store_in_order(call, out.inverse, positions ? unsorted(call, runs, positions) : runs);
}

static int drop_elements(struct fh_call *call, fh_value self, bool sorts, struct unique_outputs out)
{
    FH_TRY(fh_check_shape(out.values, 1, &self->view.count));
    FH_TRY(fh_check_same_shape(out.inverse, self));
    FH_TRY(fh_check_shape(out.counts, 1, &self->view.count));
    if (self->view.count == 0)
        return 0;
    struct fh_sorted line = {fh_as_vector(call, self), NULL};
    if (sorts)
        line = fh_sort(call, line.values, 0, false, self->view.count);
    FH_TRY(call->status);
    fh_value starts = find_starts(call, line.values, 0);
    fh_store_selected(call, out.values, fh_decided_size(call, out.values), line.values, starts);
    store_runs(call, out, starts, line.positions);
    return 0;
}

/* A matrix with a row for each slice along an axis. */
static fh_value slices_as_rows(struct fh_call *call, fh_value value, int axis)
{
    int64_t dims[] = {value->view.dims[axis], value->view.count / value->view.dims[axis]};
    for (int later = axis; later > 0; later--)
        value = fh_with_axes_swapped(call, value, later - 1, later);
    return value->view.rank == 2 ? value : fh_in_shape(call, value, 2, dims);
}

static int drop_slices(struct fh_call *call, fh_value self, int64_t dim, bool sorts,
                       struct unique_outputs out)
{
    int axis;
    FH_TRY(fh_check_rank(self, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    int64_t rows = self->view.dims[axis];
    FH_TRY(fh_check_same_shape(out.values, self));
    FH_TRY(fh_check_contiguous(out.values));
    FH_TRY(fh_check_shape(out.inverse, 1, &rows));
    FH_TRY(fh_check_shape(out.counts, 1, &rows));
    if (rows == 0)
        return 0;
    /* Two ranks below the number of rows must fit one INT64. */
    if (self->view.count == 0 || rows > INT32_MAX)
        return FH_REFUSE_AS_GAP(
            "self has shape %s; its slices must have elements, and be fewer than 2^31",
            fh_shape_text(self).chars);

    fh_value positions = sorts ? order_rows(call, slices_as_rows(call, self, axis)) : NULL;
    if (sorts) {
        struct fh_selecting slices;
        FH_TRY(call->status);
        FH_TRY(fh_select_slices(call, self, axis, positions, &slices));
        self = fh_materialise(call,
                              fh_gather(call, &slices.selection, &slices.dense, self, &positions));
        FH_TRY(call->status);
    }
    fh_value differs =
        fh_reduce(call, FH_MAX, ACL_BOOL, find_starts(call, self, axis), ~(1U << axis));
    fh_value starts = fh_as_vector(call, differs);
    fh_store_packed(call, out.values, axis, self,
                    fh_broadcast(call, differs, self->view.rank, self->view.dims),
                    self->view.count / rows);
    store_runs(call, out, starts, positions);
    return 0;
}

FH_OPERATOR(aclnnUnique, ("aclnn_unique.h", FH_REAL_OR_BOOL), FH_IN(self), FH_PLAIN(bool, sorted),
            FH_PLAIN(bool, returnInverse), FH_OUT(valueOut), FH_OUT(inverseOut))
{
    struct unique_outputs out = {valueOut, inverseOut, NULL};
    (void)sorted;
    FH_TRY(check_outputs(call, self, &out, returnInverse, false));
    return drop_elements(call, self, true, out);
}

FH_OPERATOR(aclnnUnique2, ("aclnn_unique2.h", FH_REAL_OR_BOOL), FH_IN(self), FH_PLAIN(bool, sorted),
            FH_PLAIN(bool, returnInverse), FH_PLAIN(bool, returnCounts), FH_OUT(valueOut),
            FH_OUT(inverseOut), FH_OUT(countsOut))
{
    struct unique_outputs out = {valueOut, inverseOut, countsOut};
    (void)sorted;
    FH_TRY(check_outputs(call, self, &out, returnInverse, returnCounts));
    return drop_elements(call, self, true, out);
}

FH_OPERATOR(aclnnUniqueDim, ("aclnn_unique_dim.h", FH_REAL_OR_BOOL), FH_IN(self),
            FH_PLAIN(bool, sorted), FH_PLAIN(bool, returnInverse), FH_PLAIN(int64_t, dim),
            FH_OUT(valueOut), FH_OUT(inverseOut), FH_OUT(countsOut))
{
    struct unique_outputs out = {valueOut, inverseOut, countsOut};
    (void)sorted;
    /* PyTorch returns the inverse whether or not it was asked for. */
    FH_TRY(check_outputs(call, self, &out, returnInverse || inverseOut->view.count > 0, true));
    return drop_slices(call, self, dim, true, out);
}

FH_OPERATOR(aclnnUniqueConsecutive, ("aclnn_unique_consecutive.h", FH_REAL_OR_BOOL), FH_IN(self),
            FH_PLAIN(bool, returnInverse), FH_PLAIN(bool, returnCounts), FH_PLAIN(int64_t, dim),
            FH_OUT(valueOut), FH_OUT(inverseOut), FH_OUT(countsOut))
{
    enum { NO_AXIS = 1000 };
    struct unique_outputs out = {valueOut, inverseOut, countsOut};
    FH_TRY(check_outputs(call, self, &out, returnInverse, returnCounts));
    return dim == NO_AXIS ? drop_elements(call, self, false, out)
                          : drop_slices(call, self, dim, false, out);
}
