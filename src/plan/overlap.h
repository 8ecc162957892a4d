/* Whether views share memory. The answers are exact: interleaved views do not overlap. */
#pragma once

#include "plan/view.h"

enum fh_overlap {
    FH_DISJOINT,
    FH_OVERLAPPING,
    /* The question is NP-complete, and the search gives up on contrived strides. */
    FH_UNDECIDED,
};

FH_SHARED enum fh_overlap fh_views_overlap(const struct fh_view *a, const struct fh_view *b);

/* Whether two elements of one view have the same address. */
FH_SHARED enum fh_overlap fh_view_overlaps_itself(const struct fh_view *view);

/* Whether two views have one shape, and each element the same bytes in both. */
FH_SHARED bool fh_same_elements(const struct fh_view *a, const struct fh_view *b);
