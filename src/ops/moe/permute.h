/* What permuting tokens shares with routing them. */
#pragma once

#include "ops/core/builders.h"

enum { FH_MOST_EXPERTS_OF_A_TOKEN = 4096 };

/* Two matrices of tokens with one dtype and width, and the vector that maps one to the other. */
int fh_check_permuted(const struct fh_call *call, fh_value given, fh_value made,
                      fh_value sorted_indices, bool is_padded);

fh_value fh_inverse_permutation(struct fh_call *call, fh_value order, aclDataType index);

/* The token of each slot, where a token has `k` slots in a row. */
fh_value fh_tokens_of(struct fh_call *call, fh_value slots, int64_t k);
