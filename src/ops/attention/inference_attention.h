/* Attention for inference. Each sequence of a batch may have lengths of its own, and its keys may
 * lie in a paged KV cache, as in vLLM's PagedAttention. */
#pragma once

#include "ops/attention/heads.h"

struct fh_inference {
    struct fh_attention_values values;
    struct fh_items rows, keys; /* the lengths, if they are given */
    double scale;
    struct fh_sparsity sparsity;
    fh_value out, logsumexp;
    int64_t block_size;
    fh_value query_tail; /* MLA's rotary part, which goes with the keys' */
};

/* Checks the arguments as they were given, and adds the steps. */
int fh_infer(struct fh_call *call, const struct fh_heads *heads, struct fh_inference own);

/* Its parts. The first gives the tensors the axes of plan/attention.h. */
int fh_split_inference(struct fh_call *call, const struct fh_heads *heads,
                       struct fh_inference *own);
/* Finds how many keys each sequence's row of the block table has space for. */
int fh_check_paging(const struct fh_call *call, const struct fh_inference *own, int64_t batch,
                    int64_t *capacity);
int fh_check_one_tensor(struct fh_list list);
int fh_check_lengths(struct fh_items lengths, int64_t batch, int64_t most);
/* `keys` is the most that a sequence has. */
void fh_store_inferred(struct fh_call *call, struct fh_inference *own, int64_t keys);

/* For sequences that lie end to end, as TND has them, in tensors that lack the batch axis of
 * `heads`. The lengths of the queries are their ends, and so are those of keys that are not paged.
 */
int fh_infer_packed(struct fh_call *call, const struct fh_heads *heads, struct fh_inference own);
