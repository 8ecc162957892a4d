/* What the poolings share: the checks of their windows, and the builder. See plan/pooling.h. */
#pragma once

#include "ops/core/spatial_axes.h"

/* Checks the input and the windows, whose padding is at most half of a kernel. */
int fh_find_pools(fh_value input, int count, struct fh_window_arrays arrays, bool ceil_mode,
                  struct fh_axes *axes);
/* Which of a window's elements are in the input, and not in the padding. */
struct fh_range fh_pooled_part(const struct fh_axis *axis, int64_t output);

/* The pooling's window is taken from `axes`. */
void fh_store_pooling(struct fh_call *call, struct fh_pooling pooling, const struct fh_axes *axes,
                      fh_value out, fh_value input, fh_value indices);
/* Unpooling: `out` becomes zeros, with the values at their indices in the last `count` axes. */
int fh_store_at_indices(struct fh_call *call, fh_value out, int count,
                        enum fh_combination combination, fh_value values, fh_value flat_indices);
