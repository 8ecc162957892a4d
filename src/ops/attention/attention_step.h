/* The builders of attention steps. They set the operands' positions in `attention`. */
#pragma once

#include "ops/core/builders.h"
#include "plan/attention.h"

/* The operands of fh_attention, with the axes of plan/attention.h. Only Q, K and V are required. */
struct fh_attention_values {
    fh_value query, key, value, bias, mask, row_max, sum, dropout_mask, lengths, block_table;
    fh_value key_tail;
};

/* Dropout needs `row_max` and `sum`. Where given, those two are temporaries. */
void fh_store_attention(struct fh_call *call, fh_value out, struct fh_attention_values values,
                        struct fh_attention attention);

/* The gradient of the output is given, and the others are written. The bias's is optional. */
struct fh_attention_gradients {
    fh_value out, query, key, value, bias;
};

/* `out`, `row_max` and `sum` are the forward step's results. It takes no lengths or block table. */
void fh_store_attention_gradients(struct fh_call *call, struct fh_attention_gradients gradients,
                                  fh_value out, struct fh_attention_values values,
                                  struct fh_attention attention);

/* A copy with the tail's columns after the others, or with no tail the first as it is. */
fh_value fh_joined_columns(struct fh_call *call, fh_value first, fh_value tail);

/* `count` sequences of one length that lie end to end from the row `first`, as a batch. */
fh_value fh_tokens_as_batch(struct fh_call *call, fh_value tokens, int64_t first, int64_t count,
                            int64_t length);
