/* The layout planner: the simplest loop nest that visits the elements of some views. */
#pragma once

#include "plan/view.h"

/* The most that one loop nest visits: a scatter's target, its values and an index for each axis. A
 * step may have more operands than its layouts do. */
enum { FH_MAX_LAYOUT_OPERANDS = 2 + FH_MAX_RANK };

/* Axis 0 is the innermost. There is always one axis, and no axis of size 1 beside others. */
struct fh_layout {
    int rank;
    int64_t dims[FH_MAX_RANK];
    int64_t stride_bytes[FH_MAX_LAYOUT_OPERANDS][FH_MAX_RANK];
};

enum fh_order {
    /* Row-major order is kept, for work in which the order shows. */
    FH_ORDER_LOGICAL,
    /* Axes are sorted by the strides of the first view. */
    FH_ORDER_MEMORY,
    /* As MEMORY, for one view whose addresses need only one visit each, as in a fill. */
    FH_ORDER_ADDRESSES,
};

/* The views have one shape, and are not empty. */
FH_SHARED void fh_plan_layout(struct fh_layout *layout, const struct fh_view *const *views,
                              int view_count, enum fh_order order);

static inline int64_t fh_layout_count(const struct fh_layout *layout)
{
    int64_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++)
        count *= layout->dims[axis];
    return count;
}

/* The byte offset of an operand's element, by its position in the layout's order. */
static inline int64_t fh_offset_at(const struct fh_layout *layout, int operand, int64_t position)
{
    int64_t offset = 0;
    int last = layout->rank - 1;
    for (int axis = 0; axis < last; position /= layout->dims[axis++])
        offset += position % layout->dims[axis] * layout->stride_bytes[operand][axis];
    return offset + position * layout->stride_bytes[operand][last];
}

/* The axis along which an operand moves least, though it moves. */
FH_SHARED int fh_fastest_axis(const struct fh_layout *layout, int operand);
