#include "plan/layout.h"

#include <stdlib.h>

/* Lists the axes that matter, innermost first, and returns how many there are. */
static int order_axes(const struct fh_view *view, enum fh_order order, int *axes)
{
    int count = 0;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        int64_t stride = view->strides[axis];
        if (view->dims[axis] == 1 || (order == FH_ORDER_ADDRESSES && stride == 0))
            continue;
        int place = count++;
        for (; order != FH_ORDER_LOGICAL && place > 0 && view->strides[axes[place - 1]] > stride;
             place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    return count;
}

/* Extends the outermost axis so far, if `axis` continues it in every view. */
static bool merge_axis(struct fh_layout *layout, const struct fh_view *const *views, int view_count,
                       int axis)
{
    int last = layout->rank - 1;
    for (int v = 0; v < view_count; v++) {
        uint64_t end = (uint64_t)layout->stride_bytes[v][last] * (uint64_t)layout->dims[last];
        if (end != (uint64_t)(views[v]->strides[axis] * views[v]->width))
            return false;
    }
    layout->dims[last] *= views[0]->dims[axis];
    return true;
}

/* The same when only addresses count: sliding windows that touch or overlap are one run. */
static bool merge_addresses(struct fh_layout *layout, const struct fh_view *view, int axis)
{
    int64_t stride = view->strides[axis] * view->width;
    for (int inner = 0; inner < layout->rank; inner++) {
        int64_t step = layout->stride_bytes[0][inner];
        if (stride % step == 0 && stride / step <= layout->dims[inner]) {
            layout->dims[inner] += (view->dims[axis] - 1) * (stride / step);
            return true;
        }
    }
    return false;
}

void fh_plan_layout(struct fh_layout *layout, const struct fh_view *const *views, int view_count,
                    enum fh_order order)
{
    if (views[0]->rank == 1 && views[0]->count > 1 && views[0]->strides[0] > 0) {
        layout->rank = 1;
        layout->dims[0] = views[0]->count;
        for (int v = 0; v < view_count; v++)
            layout->stride_bytes[v][0] = views[v]->strides[0] * views[v]->width;
        return;
    }
    int axes[FH_MAX_RANK];
    int axis_count = order_axes(views[0], order, axes);

    layout->rank = 0;
    for (int i = 0; i < axis_count; i++) {
        int axis = axes[i];
        if (i > 0 && (order == FH_ORDER_ADDRESSES ? merge_addresses(layout, views[0], axis)
                                                  : merge_axis(layout, views, view_count, axis)))
            continue;
        for (int v = 0; v < view_count; v++)
            layout->stride_bytes[v][layout->rank] = views[v]->strides[axis] * views[v]->width;
        layout->dims[layout->rank++] = views[0]->dims[axis];
    }
    if (layout->rank == 0) {
        for (int v = 0; v < view_count; v++)
            layout->stride_bytes[v][0] = views[v]->width;
        layout->dims[layout->rank++] = 1;
    }
}

int fh_fastest_axis(const struct fh_layout *layout, int operand)
{
    const int64_t *strides = layout->stride_bytes[operand];
    int fastest = 0;
    for (int axis = 1; axis < layout->rank; axis++)
        if (strides[axis] != 0 &&
            (strides[fastest] == 0 || llabs(strides[axis]) < llabs(strides[fastest])))
            fastest = axis;
    return fastest;
}
