/* From an index, which counts through a view in row-major order, to a byte offset. */
#pragma once

#include <string.h>

#include "math/divisor.h"
#include "plan/layout.h"

/* A layout with magic-number divisors, so that finding an offset needs no division. */
struct fh_indexing {
    int rank;
    bool is_narrow; /* the count is below 2^31, and each stride below 2^32 */
    int64_t count;
    int64_t dims[FH_MAX_RANK];
    int64_t stride_bytes[FH_MAX_RANK];
    struct fh_divisor divisors[FH_MAX_RANK]; /* of all dims but the outermost */
};

static inline void fh_prepare_indexing(struct fh_indexing *indexing, const struct fh_layout *layout,
                                       int operand)
{
    indexing->rank = layout->rank;
    indexing->count = fh_layout_count(layout);
    indexing->is_narrow = indexing->count <= INT32_MAX;
    for (int axis = 0; axis < layout->rank; axis++) {
        indexing->dims[axis] = layout->dims[axis];
        indexing->stride_bytes[axis] = layout->stride_bytes[operand][axis];
        indexing->is_narrow = indexing->is_narrow && indexing->stride_bytes[axis] <= UINT32_MAX;
        if (axis < layout->rank - 1)
            indexing->divisors[axis] = fh_make_divisor(layout->dims[axis]);
    }
}

/* An index lies in [-count, count), and a negative one counts from the end. */
FH_ELEMENT bool fh_index_is_valid(int64_t index, int64_t count)
{
    return (uint64_t)index + (uint64_t)count < 2 * (uint64_t)count;
}

FH_ELEMENT int64_t fh_wrap_index(int64_t index, int64_t count)
{
    return index < 0 ? index + count : index;
}

/* For a valid index. */
FH_ELEMENT int64_t fh_offset_of(const struct fh_indexing *indexing, int64_t index)
{
    int64_t rest = fh_wrap_index(index, indexing->count);
    int64_t offset = 0;
    for (int axis = 0; axis < indexing->rank - 1; axis++) {
        int64_t outer = (int64_t)fh_divide_wide((uint64_t)rest, indexing->divisors[axis]);
        offset += (rest - outer * indexing->dims[axis]) * indexing->stride_bytes[axis];
        rest = outer;
    }
    return offset + rest * indexing->stride_bytes[indexing->rank - 1];
}

/* From a list of INT32 or INT64 indices. */
FH_ELEMENT int64_t fh_load_index(const char *index, int width, int64_t position)
{
    int32_t narrow;
    int64_t wide;
    if (width == sizeof narrow) {
        memcpy(&narrow, index + position * width, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, index + position * width, sizeof wide);
    return wide;
}
