/* A whole pooling of the last axes of a tensor, or its gradient, as PyTorch defines them. */
#pragma once

#include "plan/spatial.h"

/* A gradient goes from the pooled shape to the image's. The indices count through one channel of
 * the image. A max pooling writes them unless they are absent, and its gradient reads them. */
enum { FH_POOL_INPUT = 1, FH_POOL_INDICES };

struct fh_pooling {
    bool is_max, is_gradient;
    bool is_adaptive;    /* the windows follow from the sizes, so only `window.rank` counts */
    bool counts_padding; /* in an average's divisor */
    int64_t divisor;     /* instead of the window's size, or 0 */
    struct fh_sliding_window window;
};
