/* What the attention operators share: reading their layouts, biases and masks. */
#pragma once

#include "ops/attention/attention_step.h"
#include "ops/core/checks.h"

/* A layout's letters are B for the batch, N for the heads, S for the sequence, D for the head
 * size, and H for N and D merged. */
struct fh_heads {
    const char *layout, *out_layout;
    int64_t groups, each; /* key heads, and query heads for each of those */
};

/* `allowed` lists the layouts, and ends with NULL. `groups` may be 0, for as many as `heads`. */
int fh_find_heads(const char *layout, const char *const *allowed, const char *heads_name,
                  int64_t heads, int64_t groups, struct fh_heads *found);

/* Gives a tensor of groups * each heads the axes of plan/attention.h. */
int fh_split_heads(struct fh_call *call, fh_value *tensor, const char *layout, int64_t groups,
                   int64_t each);

/* The same for the query, key and value, which it checks against each other, and for tensors in the
 * shape of the output. */
int fh_split_inputs(struct fh_call *call, const struct fh_heads *heads,
                    struct fh_attention_values *values);
int fh_split_output(struct fh_call *call, const struct fh_heads *heads,
                    const struct fh_attention_values *values, fh_value *out);
/* For a FLOAT tensor of shape [B, N, S, copies]. */
int fh_split_statistic(struct fh_call *call, fh_value query, int64_t copies, fh_value *statistic);

/* For an optional bias or mask of rank 2 to 4, which broadcasts to the scores or has more rows or
 * keys than they do. */
int fh_split_scores(struct fh_call *call, fh_value query, int64_t keys, fh_value *tensor);

struct fh_sparsity {
    int64_t mode, before, after;
};

/* Checks the mask. In the causal and band modes it sets the mask to NULL, and adds steps that
 * fail the launch unless it is the causal triangle. So call this before any store. */
int fh_check_mask(struct fh_call *call, struct fh_sparsity sparsity, fh_value query, int64_t keys,
                  fh_value *mask);

/* Sets the sizes and the band of a whole sequence. `mask` is what fh_check_mask left. */
void fh_set_band(struct fh_attention *attention, struct fh_sparsity sparsity, fh_value mask,
                 int64_t rows, int64_t keys);

/* Training saves each row's statistics this many times. */
enum { FH_STATISTIC_COPIES = 8 };

/* Turns a dropout mask's bits into a vector with a byte for each score, or NULL if all are kept. */
int fh_find_dropout_mask(struct fh_call *call, double keep, int64_t scores, fh_value *mask);

/* For an optional tensor that a card does not use either, and that must be empty. */
int fh_check_unused(const struct fh_call *call, fh_value tensor);
