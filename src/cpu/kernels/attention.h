/* The attention kernel, for a block of query rows that share their keys and values. */
#pragma once

#include "plan/attention.h"

enum { FH_MOST_ATTENTION_ROWS = 192 };

/* Its query, bias and mask are contiguous. The last two may be NULL. */
struct fh_attention_row {
    const char *query, *bias, *mask;
    struct fh_range keys;
    char *out;
    float row_max, sum; /* results */
};

struct fh_attention_block {
    aclDataType dtype, bias_dtype, out_dtype;
    /* These two locate the keys and values, which may be in a paged cache. */
    const struct fh_attention_rows *operands;
    struct fh_row_place place;
    int64_t key_count, out_stride;
    int head_size, value_head_size;
    float scale, bias_scale;
    int row_count;
    struct fh_attention_row rows[FH_MOST_ATTENTION_ROWS];
};

/* It takes FH_SCRATCH_BYTES of scratch. */
struct fh_attention_kernels {
    void (*attend)(struct fh_attention_block *job, float *scratch);
};
