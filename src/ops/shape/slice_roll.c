/* Slices and rolls: stores of parts of a view. */
#include "base/integers.h"
#include "ops/core/declare.h"

/* As in Python, it counts from the end if it is negative, and stops at the ends. */
static int64_t place_along(int64_t number, int64_t size)
{
    return number < 0 ? fh_max(number + size, 0) : fh_min(number, size);
}

FH_OPERATOR(aclnnSlice, ("aclnn_slice.h", FH_ALL), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_PLAIN(int64_t, start), FH_PLAIN(int64_t, end), FH_PLAIN(int64_t, step), FH_OUT(out))
{
    int axis;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_rank(self, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("dim", dim, self->view.rank, &axis));
    FH_TRY(fh_check_choice("step", step, 1, INT64_MAX, "positive"));
    start = place_along(start, self->view.dims[axis]);
    end = fh_max(start, place_along(end, self->view.dims[axis]));

    struct fh_value_data *part = fh_derive(call, fh_slice(call, self, axis, start, end - start));
    if (end - start > 1) {
        part->view.dims[axis] = (end - start - 1) / step + 1;
        part->view.strides[axis] *= step < end - start ? step : 1;
        fh_remeasure(&part->view);
    }
    FH_TRY(fh_check_shape(out, part->view.rank, part->view.dims));
    fh_store(call, out, part);
    return 0;
}

/* Each shift is in [0, size), and cuts its axis in two. */
static void store_rolled(struct fh_call *call, fh_value out, fh_value self, const int64_t *shifts,
                         int axis)
{
    while (axis < self->view.rank && shifts[axis] == 0)
        axis++;
    if (axis >= self->view.rank) {
        fh_store(call, out, self);
        return;
    }
    int64_t shift = shifts[axis], rest = self->view.dims[axis] - shift;
    store_rolled(call, fh_slice(call, out, axis, 0, shift), fh_slice(call, self, axis, rest, shift),
                 shifts, axis + 1);
    store_rolled(call, fh_slice(call, out, axis, shift, rest), fh_slice(call, self, axis, 0, rest),
                 shifts, axis + 1);
}

static int64_t shifted(int64_t place, int64_t shift, int64_t size)
{
    int64_t within = shift % size + (shift % size < 0 ? size : 0);
    return within < size - place ? place + within : within - (size - place);
}

/* A temporary as one row. */
static fh_value as_a_row(struct fh_call *call, fh_value dense)
{
    struct fh_value_data *row = fh_derive(call, dense);
    row->view.rank = 1;
    row->view.dims[0] = dense->view.count;
    row->view.strides[0] = 1;
    return row;
}

/* With no axes, the elements roll in row-major order. */
FH_OPERATOR(aclnnRoll, ("aclnn_roll.h", FH_ALL), FH_IN(x), FH_INTEGERS(shifts), FH_INTEGERS(dims),
            FH_OUT(out))
{
    const struct fh_view *view = &x->view;
    int64_t along[FH_MAX_RANK] = {0};
    FH_TRY(fh_check_kept_dtype(call, x, out));
    FH_TRY(fh_check_same_shape(out, x));
    if (shifts.size != fh_max(dims.size, 1))
        return FH_REFUSE("shifts is %s; it must have one item for each of dims, %s, or one in all "
                         "if that is empty",
                         fh_list_text(shifts.integers, shifts.size).chars,
                         fh_list_text(dims.integers, dims.size).chars);
    for (int64_t i = 0; i < dims.size; i++) {
        int axis;
        FH_TRY(fh_find_axis("dims", dims.integers[i], view->rank, &axis));
        if (view->count > 1)
            along[axis] = shifted(along[axis], shifts.integers[i], view->dims[axis]);
    }
    if (dims.size == 0 && view->count > 1)
        along[0] = shifted(0, shifts.integers[0], view->count);
    if (dims.size > 0 || view->rank == 1 || along[0] == 0) {
        store_rolled(call, out, x, along, 0);
        return 0;
    }
    fh_value before = fh_store(call, fh_temporary(call, view->dtype, view->rank, view->dims), x);
    fh_value after = fh_temporary(call, view->dtype, view->rank, view->dims);
    store_rolled(call, as_a_row(call, after), as_a_row(call, before), along, 0);
    fh_store(call, out, after);
    return 0;
}
