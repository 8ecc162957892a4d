/* Weighted sums of tensors, checked and stored. */
#pragma once

#include "ops/core/pointwise.h"

/* The inputs are a, b, c and a weight, for a + weight * b * c with FH_ADD_PRODUCT, or
 * a + weight * b / c with FH_ADD_QUOTIENT. The weight does not take part in the promotion. */
int fh_add_term(struct fh_call *call, enum fh_formula formula, struct fh_list inputs, fh_value out);

/* The inputs are the two ends and a weight, and `formula` is FH_LERP. */
int fh_interpolate(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                   fh_value out);
