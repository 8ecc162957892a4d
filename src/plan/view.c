#include "plan/view.h"

#include "base/invariant.h"

#include <inttypes.h>

bool fh_measure(const int64_t *dims, const int64_t *strides, int64_t rank, int64_t offset,
                int width, int64_t *count, int64_t *span_bytes)
{
    *count = 0;
    *span_bytes = 0;
    for (int64_t axis = 0; axis < rank; axis++)
        if (dims[axis] == 0)
            return true;

    int64_t elements = 1;
    int64_t span = 1;
    int64_t scratch;
    for (int64_t axis = 0; axis < rank; axis++)
        if (__builtin_mul_overflow(elements, dims[axis], &elements) ||
            __builtin_mul_overflow(dims[axis] - 1, strides[axis], &scratch) ||
            __builtin_add_overflow(span, scratch, &span))
            return false;
    if (__builtin_mul_overflow(elements, width, &scratch) ||
        __builtin_add_overflow(span, offset, &scratch) ||
        __builtin_mul_overflow(scratch, width, &scratch))
        return false;
    *count = elements;
    *span_bytes = span * width;
    return true;
}

void fh_remeasure(struct fh_view *view)
{
    fh_measure(view->dims, view->strides, view->rank, 0, view->width, &view->count,
               &view->span_bytes);
}

void fh_make_dense(struct fh_view *view)
{
    int64_t stride = view->count > 0;
    for (int axis = view->rank - 1; axis >= 0; stride *= view->dims[axis--])
        view->strides[axis] = stride;
    fh_remeasure(view);
}

void fh_insert_axis(struct fh_view *view, int axis)
{
    FH_ASSERT(view->rank < FH_MAX_RANK && axis <= view->rank);
    for (int later = view->rank++; later > axis; later--) {
        view->dims[later] = view->dims[later - 1];
        view->strides[later] = view->strides[later - 1];
    }
    view->dims[axis] = 1;
    view->strides[axis] = 0;
}

bool fh_broadcasts_to(const struct fh_view *view, int rank, const int64_t *dims)
{
    bool fits = view->rank <= rank;
    for (int back = 1; fits && back <= view->rank; back++)
        fits = view->dims[view->rank - back] == 1 ||
               view->dims[view->rank - back] == dims[rank - back];
    return fits;
}

void fh_broadcast_view(struct fh_view *to, const struct fh_view *from, int rank,
                       const int64_t *dims)
{
    *to = *from;
    to->rank = rank;
    for (int axis = 0, own = from->rank - rank; axis < rank; axis++, own++) {
        to->dims[axis] = dims[axis];
        to->strides[axis] = own < 0 || from->dims[own] == 1 ? 0 : from->strides[own];
    }
}

struct fh_text fh_view_text(const struct fh_view *view)
{
    struct fh_text text = {""};
    fh_append(&text, "shape %s, strides %s, offset %" PRId64,
              fh_list_text(view->dims, view->rank).chars,
              fh_list_text(view->strides, view->rank).chars, view->offset);
    return text;
}
