/* The windows of the poolings. Each lists its inputs with the weights of their mean. */
#pragma once

#include "ops/core/resample.h"

/* The padding is at most half of a window. */
int fh_find_pools(fh_value input, int count, struct fh_window_arrays arrays, bool ceil_mode,
                  struct fh_axes *axes);
/* For axes that have their outputs: the windows share out the inputs. */
void fh_adapt_pools(struct fh_axes *axes);

/* The part of a window that is in the input, as numbers of its elements. */
struct fh_range fh_pooled_part(const struct fh_axis *axis, int64_t output);
void fh_list_pool(const struct fh_axis *axis, int64_t output, double weight, struct fh_taps *taps);
