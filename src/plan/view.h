/* A tensor as its caller described it. */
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

/* Works out the count and span of a shape of any rank, given non-negative numbers.
 * False if either, in bytes and with the offset, does not fit 63 bits. */
FH_SHARED bool fh_measure(const int64_t *dims, const int64_t *strides, int64_t rank, int64_t offset,
                          int width, int64_t *count, int64_t *span_bytes);

/* "shape [2, 3], strides [3, 1], offset 0" */
FH_SHARED struct fh_text fh_view_text(const struct fh_view *view);
