#pragma once

#include "ops/core/declare.h"

/* Refuses an order that is NaN, and one that has no result over an empty axis. */
int fh_check_norm_order(const struct fh_call *call, fh_value order, fh_value input, unsigned axes);

/* The norm of any order of real numbers, computed in FLOAT or DOUBLE. The axes stay, with the size
 * 1. */
fh_value fh_vector_norm(struct fh_call *call, aclDataType dtype, fh_value input, fh_value order,
                        unsigned axes);
