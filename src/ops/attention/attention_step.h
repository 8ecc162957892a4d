/* The builder of attention steps. */
#pragma once

#include "ops/core/builders.h"
#include "plan/attention.h"

/* All have the axes of plan/attention.h. The last four are optional. */
struct fh_attention_values {
    fh_value query, key, value, bias, mask;
    fh_value row_max, sum; /* outputs */
};

/* The builder sets the positions in `attention`. */
void fh_store_attention(struct fh_call *call, fh_value out, struct fh_attention_values values,
                        struct fh_attention attention);
