/* A dropout mask has a bit for each element in row-major order, the lowest of a byte first. It is
 * set if the element stays. Masks are UINT8 vectors, rounded up to 128 bits. */
#pragma once

#include "ops/core/declare.h"

/* From a vector of enough bytes: UINT8 in the shape of `shape`, and 0 where the bit is. */
fh_value fh_unpack_mask(struct fh_call *call, fh_value mask, const struct fh_view *shape);
