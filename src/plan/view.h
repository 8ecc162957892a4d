/* A tensor as its caller described it, or a part of one. Only a flip makes a negative stride. */
#pragma once

#include "base/dtype.h"

enum { FH_MAX_RANK = 8 };

struct fh_view {
    char *storage;
    aclDataType dtype;
    int width; /* bytes per element */
    int rank;
    int64_t offset; /* in elements, as the strides are */
    int64_t count;
    int64_t span_bytes; /* from the start of the first element to the end of the last */
    int64_t dims[FH_MAX_RANK];
    int64_t strides[FH_MAX_RANK];
};

static inline char *fh_view_data(const struct fh_view *view)
{
    return view->storage + view->offset * view->width;
}

/* One row, which is how a transfer takes it too. */
static inline struct fh_view fh_view_of_bytes(char *start, int64_t bytes)
{
    struct fh_view view = {start, ACL_UINT8, 1, 2, 0, bytes, bytes, {1, bytes}, {bytes, 1}};
    return view;
}

static inline bool fh_same_shape(const struct fh_view *a, const struct fh_view *b)
{
    bool is_same = a->rank == b->rank;
    for (int axis = 0; is_same && axis < a->rank; axis++)
        is_same = a->dims[axis] == b->dims[axis];
    return is_same;
}

/* Works out the count and span of a shape of any rank, given non-negative numbers.
 * False if either, in bytes and with the offset, does not fit 63 bits. */
FH_SHARED bool fh_measure(const int64_t *dims, const int64_t *strides, int64_t rank, int64_t offset,
                          int width, int64_t *count, int64_t *span_bytes);

/* Sets the count and the span, after a planner has changed a view's shape or strides. */
FH_SHARED void fh_remeasure(struct fh_view *view);

/* Gives a view whose size fits the strides of row-major order. */
FH_SHARED void fh_make_dense(struct fh_view *view);

/* The new axis has the size 1. */
FH_SHARED void fh_insert_axis(struct fh_view *view, int axis);

FH_SHARED bool fh_broadcasts_to(const struct fh_view *view, int rank, const int64_t *dims);

/* `to` becomes `from` in a shape that it broadcasts to, but keeps its count. */
FH_SHARED void fh_broadcast_view(struct fh_view *to, const struct fh_view *from, int rank,
                                 const int64_t *dims);

/* "shape [2, 3], strides [3, 1], offset 0" */
FH_SHARED struct fh_text fh_view_text(const struct fh_view *view);
