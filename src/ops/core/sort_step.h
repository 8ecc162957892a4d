/* The builder of sorts. See fh_sorting. */
#pragma once

#include "ops/core/builders.h"

struct fh_sorted {
    fh_value values, positions;
};

/* Into outputs or temporaries, whose size along the axis says how many are kept. The positions are
 * INT64, and the values may be absent. */
void fh_store_sorted(struct fh_call *call, struct fh_sorted out, fh_value input, int axis,
                     bool descends);

/* The first `kept` of each line, in the workspace. */
struct fh_sorted fh_sort(struct fh_call *call, fh_value input, int axis, bool descends,
                         int64_t kept);
