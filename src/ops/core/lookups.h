/* Builders that are composed from gathers and scatters along one axis. */
#pragma once

#include "ops/core/builders.h"

/* As torch.gather. `index` has the rank of `source`, and is no larger along the other axes. */
fh_value fh_take_along(struct fh_call *call, fh_value source, int axis, fh_value index);

/* As torch.index_select along axis 0, for an index of any shape. */
fh_value fh_take_rows(struct fh_call *call, fh_value source, fh_value index);

/* As torch.scatter. `values` broadcast to the index, and have out's dtype. */
void fh_store_along(struct fh_call *call, fh_value out, fh_value start, int axis, fh_value index,
                    enum fh_combination combination, fh_value values);

/*
 * As torch.searchsorted: for each of `sought`, how many elements of its line of `sorted` are less,
 * or with `counts_equals` no greater. Lines are along the last axis, and the other sizes are the
 * same. NaN is greatest.
 */
fh_value fh_count_before(struct fh_call *call, aclDataType dtype, fh_value sorted, fh_value sought,
                         bool counts_equals);

/* Fails the launch on the stream unless `faults` add up to 0. `what` is a string constant, and the
 * message is "WHAT is SUM; it must be 0". */
void fh_require_none(struct fh_call *call, fh_value faults, const char *what);
