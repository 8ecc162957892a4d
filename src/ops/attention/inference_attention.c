/* Attention for inference, where each member of a batch may have lengths of its own. */
#include "ops/attention/heads.h"
#include "ops/core/declare.h"

static const char *const LAYOUTS[] = {"BSH", "BSND", "BNSD", "BNSD_BSND", NULL};

struct inference {
    struct fh_attention_values values;
    struct fh_items rows, keys; /* the lengths, if they are given */
    double scale;
    struct fh_sparsity sparsity;
    fh_value out, logsumexp;
};

static int check_lengths(struct fh_items lengths, fh_value tensor)
{
    int64_t batch = tensor->view.dims[FH_BATCH_AXIS], most = tensor->view.dims[FH_ROW_AXIS];
    bool is_valid = lengths.size <= 1 || lengths.size >= batch;
    for (int64_t i = 0; i < fh_min(lengths.size, batch); i++)
        is_valid &= lengths.integers[i] >= 0 && lengths.integers[i] <= most;
    return is_valid
               ? 0
               : FH_REFUSE("%s is %s; it must have one length or %" PRId64 ", from 0 to %" PRId64,
                           lengths.name, fh_list_text(lengths.integers, lengths.size).chars, batch,
                           most);
}

/* The part that some members of the batch use, all of which have the first one's length. */
static fh_value part_of(struct fh_call *call, fh_value value, struct fh_range members,
                        int64_t length)
{
    if (value && value->view.dims[FH_BATCH_AXIS] > 1)
        value = fh_slice(call, value, FH_BATCH_AXIS, members.begin, members.end - members.begin);
    return value && length >= 0 ? fh_slice(call, value, FH_ROW_AXIS, 0, length) : value;
}

static int64_t length_of(struct fh_items lengths, int64_t member, fh_value tensor)
{
    return lengths.size == 0 ? tensor->view.dims[FH_ROW_AXIS]
                             : lengths.integers[lengths.size > 1 ? member : 0];
}

static void attend_members(struct fh_call *call, const struct inference *own,
                           struct fh_range members)
{
    const struct fh_attention_values *all = &own->values;
    struct fh_range rows = {0, length_of(own->rows, members.begin, all->query)},
                    keys = {0, length_of(own->keys, members.begin, all->key)};
    struct fh_attention_values part = {
        part_of(call, all->query, members, rows.end), part_of(call, all->key, members, keys.end),
        part_of(call, all->value, members, keys.end),
        fh_part_of_scores(call, part_of(call, all->bias, members, -1), rows, keys),
        .mask = fh_part_of_scores(call, part_of(call, all->mask, members, -1), rows, keys)};
    fh_value logsumexp = part_of(call, own->logsumexp, members, rows.end);
    if (logsumexp) {
        part.row_max = fh_temporary(call, ACL_FLOAT, FH_ATTENTION_RANK, logsumexp->view.dims);
        part.sum = fh_temporary(call, ACL_FLOAT, FH_ATTENTION_RANK, logsumexp->view.dims);
    }
    struct fh_attention attention = {(float)own->scale, .bias_scale = 1};
    fh_set_band(&attention, own->sparsity, part.mask, rows.end, keys.end);
    fh_store_attention(call, part_of(call, own->out, members, rows.end), part, attention);
    if (logsumexp)
        fh_store(call, logsumexp,
                 fh_map(call, FH_ADD, ACL_FLOAT, part.row_max,
                        fh_map(call, FH_LOG, ACL_FLOAT, part.sum)));
}

static int infer(struct fh_call *call, const struct fh_heads *heads, struct inference own)
{
    struct fh_attention_values *values = &own.values;
    FH_TRY(fh_split_inputs(call, heads, values));
    FH_TRY(fh_split_output(call, heads, values, &own.out));
    int64_t keys = values->key->view.dims[FH_ROW_AXIS], batch = own.out->view.dims[FH_BATCH_AXIS];
    /* A single row sees every key that its mask allows, whatever the tokens say. */
    if (own.out->view.dims[FH_ROW_AXIS] == 1 && own.sparsity.mode >= 0 && own.sparsity.mode <= 1)
        own.sparsity.mode = 1;
    FH_TRY(fh_check_dtype(call, values->bias, FH_FLT));
    FH_TRY(fh_split_scores(call, values->query, keys, &values->bias));
    FH_TRY(fh_check_mask(call, own.sparsity, values->query, keys, &values->mask));
    FH_TRY(check_lengths(own.rows, values->query));
    FH_TRY(check_lengths(own.keys, values->key));
    if (own.logsumexp)
        FH_TRY(fh_split_statistic(call, values->query, 1, &own.logsumexp));
    if (own.rows.size > 0)
        fh_store(call, own.out, fh_integer(call, 0));
    if (own.rows.size > 0 && own.logsumexp)
        fh_store(call, own.logsumexp, fh_double(call, -INFINITY));
    int64_t together = own.rows.size > 1 || own.keys.size > 1 ? 1 : batch;
    for (int64_t member = 0; member < batch && call->status == 0; member += together)
        attend_members(call, &own, (struct fh_range){member, member + together});
    return 0;
}

static int check_one_tensor(struct fh_list list)
{
    return list.size == 1
               ? 0
               : FH_REFUSE("%s has %" PRId64 " tensors; Foothill takes the whole batch in one",
                           list.name, list.size);
}

FH_OPERATOR(aclnnFusedInferAttentionScoreV2,
            ("aclnn_fused_infer_attention_score_v2.h", FH_F16 | FH_BF16), FH_IN(query),
            FH_LIST_IN(key), FH_LIST_IN(value), FH_OPTIONAL_IN(pseShiftOptional),
            FH_OPTIONAL_IN(attenMaskOptional), FH_OPTIONAL_INTEGERS(actualSeqLengthsOptional),
            FH_OPTIONAL_INTEGERS(actualSeqLengthsKvOptional), FH_OPTIONAL_IN(deqScale1Optional),
            FH_OPTIONAL_IN(quantScale1Optional), FH_OPTIONAL_IN(deqScale2Optional),
            FH_OPTIONAL_IN(quantScale2Optional), FH_OPTIONAL_IN(quantOffset2Optional),
            FH_OPTIONAL_IN(antiquantScaleOptional), FH_OPTIONAL_IN(antiquantOffsetOptional),
            FH_OPTIONAL_IN(blockTableOptional), FH_OPTIONAL_IN(queryPaddingSizeOptional),
            FH_OPTIONAL_IN(kvPaddingSizeOptional), FH_OPTIONAL_IN(keyAntiquantScaleOptional),
            FH_OPTIONAL_IN(keyAntiquantOffsetOptional), FH_OPTIONAL_IN(valueAntiquantScaleOptional),
            FH_OPTIONAL_IN(valueAntiquantOffsetOptional), FH_OPTIONAL_IN(keySharedPrefixOptional),
            FH_OPTIONAL_IN(valueSharedPrefixOptional),
            FH_OPTIONAL_INTEGERS(actualSharedPrefixLenOptional), FH_PLAIN(int64_t, numHeads),
            FH_PLAIN(double, scaleValue), FH_PLAIN(int64_t, preTokens),
            FH_PLAIN(int64_t, nextTokens), FH_STRING(inputLayout),
            FH_PLAIN(int64_t, numKeyValueHeads), FH_PLAIN(int64_t, sparseMode),
            FH_PLAIN(int64_t, innerPrecise), FH_PLAIN(int64_t, blockSize),
            FH_PLAIN(int64_t, antiquantMode), FH_PLAIN(bool, softmaxLseFlag),
            FH_PLAIN(int64_t, keyAntiquantMode), FH_PLAIN(int64_t, valueAntiquantMode),
            FH_CONST_OUT(attentionOut), FH_OPTIONAL_CONST_OUT(softmaxLse))
{
    /* These only describe tensors that are refused. */
    (void)actualSharedPrefixLenOptional, (void)blockSize, (void)antiquantMode,
        (void)keyAntiquantMode, (void)valueAntiquantMode;
    struct fh_heads heads;
    FH_TRY(fh_check_absent(FH_VALUES(deqScale1Optional, quantScale1Optional, deqScale2Optional,
                                     quantScale2Optional, quantOffset2Optional,
                                     antiquantScaleOptional, antiquantOffsetOptional,
                                     keyAntiquantScaleOptional, keyAntiquantOffsetOptional,
                                     valueAntiquantScaleOptional, valueAntiquantOffsetOptional),
                           "quantised attention"));
    FH_TRY(fh_check_absent(FH_VALUES(blockTableOptional, queryPaddingSizeOptional,
                                     kvPaddingSizeOptional, keySharedPrefixOptional,
                                     valueSharedPrefixOptional),
                           "paged, padded or shared keys"));
    FH_TRY(check_one_tensor(key));
    FH_TRY(check_one_tensor(value));
    FH_TRY(fh_check_choice("innerPrecise", innerPrecise, 0, 3, "0 to 3"));
    FH_TRY(fh_find_heads(inputLayout, LAYOUTS, "numHeads", numHeads, numKeyValueHeads, &heads));
    if (softmaxLseFlag)
        FH_TRY(fh_aclnn_require(softmaxLse, "softmaxLse"));
    return infer(call, &heads,
                 (struct inference){{query, key.items[0], value.items[0], pseShiftOptional,
                                     .mask = attenMaskOptional},
                                    actualSeqLengthsOptional,
                                    actualSeqLengthsKvOptional,
                                    scaleValue,
                                    {sparseMode, preTokens, nextTokens},
                                    attentionOut,
                                    softmaxLseFlag ? softmaxLse : NULL});
}

FH_OPERATOR(aclnnPromptFlashAttentionV3, ("aclnn_prompt_flash_attention_v3.h", FH_F16 | FH_BF16),
            FH_IN(query), FH_IN(key), FH_IN(value), FH_OPTIONAL_IN(pseShiftOptional),
            FH_OPTIONAL_IN(attenMaskOptional), FH_OPTIONAL_INTEGERS(actualSeqLengthsOptional),
            FH_OPTIONAL_INTEGERS(actualSeqLengthsKvOptional), FH_OPTIONAL_IN(deqScale1Optional),
            FH_OPTIONAL_IN(quantScale1Optional), FH_OPTIONAL_IN(deqScale2Optional),
            FH_OPTIONAL_IN(quantScale2Optional), FH_OPTIONAL_IN(quantOffset2Optional),
            FH_PLAIN(int64_t, numHeads), FH_PLAIN(double, scaleValue), FH_PLAIN(int64_t, preTokens),
            FH_PLAIN(int64_t, nextTokens), FH_STRING(inputLayout),
            FH_PLAIN(int64_t, numKeyValueHeads), FH_PLAIN(int64_t, sparseMode),
            FH_PLAIN(int64_t, innerPrecise), FH_CONST_OUT(attentionOut))
{
    struct fh_heads heads;
    FH_TRY(fh_check_absent(FH_VALUES(deqScale1Optional, quantScale1Optional, deqScale2Optional,
                                     quantScale2Optional, quantOffset2Optional),
                           "quantised attention"));
    FH_TRY(fh_check_choice("innerPrecise", innerPrecise, 0, 3, "0 to 3"));
    FH_TRY(fh_find_heads(inputLayout, LAYOUTS, "numHeads", numHeads, numKeyValueHeads, &heads));
    return infer(
        call, &heads,
        (struct inference){{query, key, value, pseShiftOptional, .mask = attenMaskOptional},
                           actualSeqLengthsOptional,
                           actualSeqLengthsKvOptional,
                           scaleValue,
                           {sparseMode, preTokens, nextTokens},
                           .out = attentionOut});
}

/* Its lengths are those of the keys. */
FH_OPERATOR(aclnnIncreFlashAttentionV4, ("aclnn_incre_flash_attention_v4.h", FH_F16 | FH_BF16),
            FH_IN(query), FH_LIST_IN(key), FH_LIST_IN(value), FH_OPTIONAL_IN(pseShiftOptional),
            FH_OPTIONAL_IN(attenMaskOptional), FH_OPTIONAL_INTEGERS(actualSeqLengthsOptional),
            FH_OPTIONAL_IN(deqScale1Optional), FH_OPTIONAL_IN(quantScale1Optional),
            FH_OPTIONAL_IN(deqScale2Optional), FH_OPTIONAL_IN(quantScale2Optional),
            FH_OPTIONAL_IN(quantOffset2Optional), FH_OPTIONAL_IN(antiquantScaleOptional),
            FH_OPTIONAL_IN(antiquantOffsetOptional), FH_OPTIONAL_IN(blockTableOptional),
            FH_OPTIONAL_IN(kvPaddingSizeOptional), FH_PLAIN(int64_t, numHeads),
            FH_PLAIN(double, scaleValue), FH_STRING(inputLayout),
            FH_PLAIN(int64_t, numKeyValueHeads), FH_PLAIN(int64_t, blockSize),
            FH_PLAIN(int64_t, innerPrecise), FH_CONST_OUT(attentionOut))
{
    (void)blockSize; /* of a block table, which is refused */
    struct fh_heads heads;
    FH_TRY(fh_check_absent(FH_VALUES(deqScale1Optional, quantScale1Optional, deqScale2Optional,
                                     quantScale2Optional, quantOffset2Optional,
                                     antiquantScaleOptional, antiquantOffsetOptional),
                           "quantised attention"));
    FH_TRY(fh_check_absent(FH_VALUES(blockTableOptional, kvPaddingSizeOptional),
                           "paged or padded keys"));
    FH_TRY(check_one_tensor(key));
    FH_TRY(check_one_tensor(value));
    FH_TRY(fh_check_choice("innerPrecise", innerPrecise, 0, 1, "0 or 1"));
    FH_TRY(fh_find_heads(inputLayout, LAYOUTS, "numHeads", numHeads, numKeyValueHeads, &heads));
    return infer(call, &heads,
                 (struct inference){{query, key.items[0], value.items[0], pseShiftOptional,
                                     .mask = attenMaskOptional},
                                    .keys = actualSeqLengthsOptional,
                                    scaleValue,
                                    {.mode = 1},
                                    .out = attentionOut});
}
