#pragma once

#include "hccl/hccl_types.h"

/* Reduces the terms in their order. The 16-bit floats are rounded once, at the end. `out` may be
 * one of the terms, and any may be unaligned. */
void fh_combine(char *out, const char *const *terms, int term_count, int64_t bytes,
                HcclDataType dtype, HcclReduceOp reducer);
