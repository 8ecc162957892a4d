/* Writing tokens into a paged KV cache. A slot is a block's number times its size, plus a place in
 * it. */
#pragma once

#include "ops/core/call.h"

/* Each of `rows` is [tokens, ...], and its cache is [blocks, block size, ...]. A token whose slot
 * is negative is padding, and is skipped. */
int fh_store_in_slots(struct fh_call *call, struct fh_list caches, struct fh_list rows,
                      fh_value slots);
