/* The two ways in which one index selects along an axis, for gathers and scatters alike. */
#pragma once

#include "ops/core/declare.h"

struct fh_selecting {
    fh_value indexed, index; /* the first has an axis even if it was given with none */
    int axis;
    struct fh_selection selection;
    struct fh_view dense; /* the shape of what is selected */
};

/* Each checks the index. Slices: the index's shape takes the place of the axis. */
int fh_select_slices(struct fh_call *call, fh_value indexed, int64_t dim, fh_value index,
                     struct fh_selecting *selecting);
/* Elements: the index has the tensor's rank, and what is selected has its shape. */
int fh_select_elements(struct fh_call *call, fh_value indexed, int64_t dim, fh_value index,
                       struct fh_selecting *selecting);
