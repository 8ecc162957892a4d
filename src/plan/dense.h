#pragma once

#include "plan/view.h"

/* Whether the elements lie side by side in row-major order. */
static inline bool fh_is_dense(const struct fh_view *view)
{
    int64_t stride = 1;
    for (int axis = view->rank - 1; axis >= 0 && view->count > 0; stride *= view->dims[axis--])
        if (view->dims[axis] > 1 && view->strides[axis] != stride)
            return false;
    return true;
}
