/* The distances between rows: the norms of the order `p` of their differences. */
#pragma once

#include <stdbool.h>

/* The rows are contiguous, not empty, and FLOAT or DOUBLE. The output is dense, and the inputs have
 * its batch. */
enum { FH_FROM_ROWS = 1, FH_TO_ROWS };

struct fh_distance {
    float p;
    /* As in pdist, both inputs are one matrix, and the output is a vector of what lies above the
     * diagonal. */
    bool is_condensed;
};
