/* The kernels of attention and its gradient, for a block of query rows that share their keys and
 * values. */
#pragma once

#include "plan/attention.h"

enum { FH_MOST_ATTENTION_ROWS = 192, FH_GRADIENT_ROWS = 144, FH_ATTENTION_KEYS = 64 };

/* The inputs are contiguous. The bias and the masks may be NULL. */
struct fh_attention_row {
    const char *query, *bias, *mask, *dropout_mask;
    struct fh_range keys;
    /* The results of attention, which its gradient reads. */
    char *out;
    float row_max, sum;
    const char *out_gradient;
    char *query_gradient;
};

struct fh_attention_block {
    aclDataType dtype, bias_dtype, out_dtype, out_gradient_dtype;
    /* These two locate the keys and values, which may be in a paged cache. */
    const struct fh_attention_rows *operands;
    struct fh_row_place place;
    int64_t key_count;
    int64_t out_stride; /* along the row that is written: the output or the query's gradient */
    int head_size, value_head_size;
    int tail_size; /* of the head, which is in the keys' tail */
    float scale, bias_scale, dropout_scale;
    /* Forward, the rows may be in equal parts, for the heads of keys from the place's on. */
    int row_count, group_count;
    struct fh_attention_row rows[FH_MOST_ATTENTION_ROWS];
};

/* What a call of the gradient's kernel makes, from a range of keys that starts at a multiple of
 * FH_ATTENTION_KEYS. It adds to the totals, unless they are NULL. Those have a row for each key of
 * the range, and those of the keys still lack the scale. */
struct fh_attention_totals {
    struct fh_range keys;
    float *of_keys, *of_values;
    bool stores_queries;
};

/* In floats. It is a whole number of vectors on every instruction set. */
static inline int64_t fh_totals_pitch(int64_t head_size)
{
    return fh_round_up(head_size, 16);
}

struct fh_attention_kernels {
    void (*attend)(struct fh_attention_block *job, float *scratch);
    void (*differentiate)(const struct fh_attention_block *job,
                          const struct fh_attention_totals *totals, float *scratch);
    /* Scales and rounds a row. */
    void (*store_totals)(aclDataType dtype, char *to, int64_t stride, const float *totals,
                         int count, float scale);
};
