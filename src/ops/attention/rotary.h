/* Rotary embedding: each element of the last axis turns with a partner. */
#pragma once

#include "ops/core/call.h"

enum { FH_HALVES, FH_NEIGHBOURS };

/* `cos` and `sin` broadcast to `x`, and have its last size. */
void fh_store_rotated(struct fh_call *call, fh_value out, fh_value x, fh_value cos, fh_value sin,
                      int64_t mode);

/* From [tokens, heads * size] to [tokens, heads, size]. */
int fh_unflatten_heads(struct fh_call *call, fh_value *tokens, int64_t head_size);
