/* The builders of attention steps. They set the operands' positions in `attention`. */
#pragma once

#include "ops/core/builders.h"
#include "plan/attention.h"

/* The operands of fh_attention, with the axes of plan/attention.h. Only Q, K and V are required. */
struct fh_attention_values {
    fh_value query, key, value, bias, mask, row_max, sum, dropout_mask, lengths, block_table;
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
