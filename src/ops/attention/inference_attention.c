#include "ops/attention/inference_attention.h"

#include "ops/core/declare.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"

static const char *const LAYOUTS[] = {"BSH", "BSND", "BNSD", "BNSD_BSND", NULL};

int fh_check_lengths(struct fh_items lengths, int64_t batch, int64_t most)
{
    bool is_valid = lengths.size <= 1 || lengths.size >= batch;
    for (int64_t i = 0; i < fh_min(lengths.size, batch); i++)
        is_valid &= lengths.integers[i] >= 0 && lengths.integers[i] <= most;
    return is_valid
               ? 0
               : FH_REFUSE("%s is %s; it must have one length or %" PRId64 ", from 0 to %" PRId64,
                           lengths.name, fh_list_text(lengths.integers, lengths.size).chars, batch,
                           most);
}

static int64_t length_of(struct fh_items lengths, int64_t sequence, int64_t most)
{
    return lengths.size == 0 ? most : lengths.integers[lengths.size > 1 ? sequence : 0];
}

int fh_check_paging(const struct fh_call *call, const struct fh_inference *own, int64_t batch,
                    int64_t *capacity)
{
    fh_value table = own->values.block_table, key = own->values.key;
    FH_TRY(fh_check_dtype(call, table, FH_I32));
    FH_TRY(fh_check_rank(table, 2, 2));
    FH_TRY(fh_check_shape(table, 2, (int64_t[]){batch, table->view.dims[1]}));
    if (own->keys.size == 0)
        return FH_REFUSE("%s is given, which needs the actual lengths of the keys", table->name);
    if (own->block_size != key->view.dims[FH_ROW_AXIS] || own->block_size % FH_KV_BLOCK_UNIT != 0 ||
        key->view.count == 0)
        return FH_REFUSE("blockSize is %" PRId64 ", and %s has %" PRId64 " blocks of %" PRId64
                         " keys; it must be "
                         "their size and a multiple of %d, and the cache must not be empty",
                         own->block_size, key->name, key->view.dims[FH_BATCH_AXIS],
                         key->view.dims[FH_ROW_AXIS], FH_KV_BLOCK_UNIT);
    if (__builtin_mul_overflow(table->view.dims[1], own->block_size, capacity))
        return FH_REFUSE("%s has shape %s, whose number of keys does not fit 63 bits", table->name,
                         fh_shape_text(table).chars);
    return 0;
}

/* Each sequence's rows and keys, as fh_attention takes them. NULL if all have `rows` and `keys`. */
static fh_value find_lengths(struct fh_call *call, const struct fh_inference *own, int64_t rows,
                             int64_t keys)
{
    int64_t batch = own->out->view.dims[FH_BATCH_AXIS];
    int64_t count = own->rows.size > 1 || own->keys.size > 1 ? batch : 1;
    int64_t(*lengths)[2] = fh_call_memory(call, (size_t)count * sizeof *lengths);
    bool is_ragged = false;
    for (int64_t i = 0; lengths && i < count; i++) {
        lengths[i][0] = length_of(own->rows, i, rows);
        lengths[i][1] = length_of(own->keys, i, keys);
        is_ragged |= lengths[i][0] != rows || lengths[i][1] != keys;
    }
    if (!is_ragged)
        return NULL;
    return fh_in_shape(call,
                       fh_host_vector(call, "the actual lengths", ACL_INT64, 2 * count, lengths),
                       FH_ATTENTION_RANK, (int64_t[]){count, 1, 1, 1, 2});
}

/* A dense copy of the block table, with 0 in the entries past each sequence's end, which may hold
 * anything. A bad block number among the others fails the launch as a bad index. */
static fh_value checked_table(struct fh_call *call, const struct fh_inference *own, int64_t keys)
{
    fh_value given = own->values.block_table, lengths = own->values.lengths, table = given;
    for (int axis = 1; axis < FH_COLUMN_AXIS; axis++)
        table = fh_with_axis_at(call, table, axis);
    struct fh_value_data *first_keys = fh_iota(call, ACL_INT64, 1, &given->view.dims[1]);
    first_keys->view.strides[0] = own->block_size;
    fh_value is_used =
        fh_map(call, FH_LT, ACL_INT64, first_keys,
               lengths ? fh_slice(call, lengths, FH_COLUMN_AXIS, 1, 1) : fh_integer(call, keys));
    struct fh_value_data *used =
        fh_derive(call, fh_map(call, FH_SELECT, ACL_INT32, is_used, table, fh_integer(call, 0)));
    used->name = given->name;
    /* The gather is only for its check of the indices against the number of blocks. */
    fh_value blocks =
        fh_broadcast(call, fh_in_memory(call, fh_integer(call, 0)), 1, own->values.key->view.dims);
    fh_materialise(call, fh_take_along(call, blocks, 0, fh_as_vector(call, used)));
    return fh_slice(call, used, FH_COLUMN_AXIS, 0, fh_divide_up(keys, own->block_size));
}

void fh_store_inferred(struct fh_call *call, struct fh_inference *own, int64_t keys)
{
    struct fh_attention_values *values = &own->values;
    int64_t rows = own->out->view.dims[FH_ROW_AXIS];
    struct fh_attention attention = {(float)own->scale, .bias_scale = 1, .keep_probability = 1};
    fh_set_band(&attention, own->sparsity, values->mask, rows, keys);
    values->lengths = find_lengths(call, own, rows, keys);
    values->bias = values->bias ? fh_slice(call, values->bias, FH_COLUMN_AXIS, 0, keys) : NULL;
    values->mask = values->mask ? fh_slice(call, values->mask, FH_COLUMN_AXIS, 0, keys) : NULL;
    if (values->block_table) {
        values->block_table = checked_table(call, own, keys);
    } else {
        values->key = fh_slice(call, values->key, FH_ROW_AXIS, 0, keys);
        if (values->key_tail)
            values->key_tail = fh_slice(call, values->key_tail, FH_ROW_AXIS, 0, keys);
        values->value = fh_slice(call, values->value, FH_ROW_AXIS, 0, keys);
    }
    if (own->logsumexp) {
        values->row_max =
            fh_temporary(call, ACL_FLOAT, FH_ATTENTION_RANK, own->logsumexp->view.dims);
        values->sum = fh_temporary(call, ACL_FLOAT, FH_ATTENTION_RANK, own->logsumexp->view.dims);
    }
    values->query = fh_joined_columns(call, values->query, own->query_tail);
    fh_store_attention(call, own->out, *values, attention);
    if (own->logsumexp)
        fh_store(call, own->logsumexp,
                 fh_map(call, FH_ADD, ACL_FLOAT, values->row_max,
                        fh_map(call, FH_LOG, ACL_FLOAT, values->sum)));
}

/* The bias and the mask have been split, and `mask` is as it was given. */
static int check_for_a_card(struct fh_call *call, const struct fh_inference *own, fh_value mask,
                            int64_t keys)
{
    const int64_t *dims = own->out->view.dims, rows = dims[FH_ROW_AXIS];
    fh_value bias = own->values.bias, split = own->values.mask;
    if (rows == 1)
        FH_TRY(fh_check_quantity(call, "the number of keys for a single query", keys));
    if (own->values.block_table)
        FH_TRY(fh_check_quantity(
            call, rows == 1 ? "blockSize for a single query" : "blockSize for several queries",
            own->block_size));
    FH_TRY(fh_check_case(call, "a bias", bias, NULL));
    FH_TRY(fh_check_case(call, "a bias with fewer heads than the queries",
                         bias && bias->view.dims[FH_KEY_HEAD_AXIS] * bias->view.dims[FH_HEAD_AXIS] <
                                     dims[FH_KEY_HEAD_AXIS] * dims[FH_HEAD_AXIS],
                         NULL));
    FH_TRY(fh_check_case(call, "a mask that broadcasts over the queries or the keys",
                         split && (split->view.dims[FH_ROW_AXIS] < rows ||
                                   mask->view.dims[mask->view.rank - 1] < keys),
                         mask));
    return fh_check_case(call, "actual lengths or a sparseMode",
                         own->rows.size > 0 || own->keys.size > 0 || own->sparsity.mode > 1, NULL);
}

static int split_tails(struct fh_call *call, const struct fh_heads *heads, struct fh_inference *own)
{
    struct fh_attention_values *values = &own->values,
                               tails = {own->query_tail, values->key_tail, values->key_tail,
                                        .block_table = values->block_table};
    if (!tails.query && !tails.key)
        return 0;
    FH_TRY(fh_aclnn_require(tails.query, "queryRopeOptional"));
    FH_TRY(fh_aclnn_require(tails.key, "keyRopeOptional"));
    FH_TRY(fh_check_same_dtype(tails.query, values->query));
    FH_TRY(fh_split_inputs(call, heads, &tails));
    int64_t size = tails.query->view.dims[FH_COLUMN_AXIS];
    if (size + values->query->view.dims[FH_COLUMN_AXIS] > FH_MAX_HEAD_SIZE)
        return FH_REFUSE_AS_GAP("%s makes the heads larger than %d", tails.query->name,
                                FH_MAX_HEAD_SIZE);
    own->query_tail = tails.query;
    values->key_tail = tails.key;
    FH_TRY(fh_check_same_shape(fh_slice(call, tails.query, FH_COLUMN_AXIS, 0, 1),
                               fh_slice(call, values->query, FH_COLUMN_AXIS, 0, 1)));
    return fh_check_same_shape(fh_slice(call, tails.key, FH_COLUMN_AXIS, 0, 1),
                               fh_slice(call, values->key, FH_COLUMN_AXIS, 0, 1));
}

int fh_split_inference(struct fh_call *call, const struct fh_heads *heads, struct fh_inference *own)
{
    FH_TRY(fh_split_inputs(call, heads, &own->values));
    FH_TRY(split_tails(call, heads, own));
    return fh_split_output(call, heads, &own->values, &own->out);
}

int fh_infer(struct fh_call *call, const struct fh_heads *heads, struct fh_inference own)
{
    struct fh_attention_values *values = &own.values;
    if (values->block_table && values->block_table->view.count == 0)
        values->block_table = NULL;
    FH_TRY(fh_split_inference(call, heads, &own));
    int64_t batch = own.out->view.dims[FH_BATCH_AXIS], rows = own.out->view.dims[FH_ROW_AXIS];
    int64_t capacity = values->key->view.dims[FH_ROW_AXIS];
    if (values->block_table)
        FH_TRY(fh_check_paging(call, &own, batch, &capacity));
    FH_TRY(fh_check_lengths(own.rows, batch, rows));
    FH_TRY(fh_check_lengths(own.keys, batch, capacity));
    int64_t longest = own.keys.size == 0 ? capacity : 0;
    for (int64_t i = 0; i < fh_min(own.keys.size, batch); i++)
        longest = fh_max(longest, own.keys.integers[i]);
    /* With a single query row, preTokens and nextTokens do not apply. */
    if (rows == 1 && own.sparsity.mode == 0)
        own.sparsity.mode = 1;
    int64_t covered = values->block_table ? longest : capacity; /* by the bias and the mask */
    FH_TRY(fh_check_dtype(call, values->bias, FH_FLT));
    FH_TRY(fh_split_scores(call, values->query, covered, &values->bias));
    fh_value mask = values->mask;
    FH_TRY(fh_check_mask(call, own.sparsity, values->query, covered, &values->mask));
    FH_TRY(check_for_a_card(call, &own, mask, longest));
    if (own.logsumexp)
        FH_TRY(fh_split_statistic(call, values->query, 1, &own.logsumexp));
    if (own.out->view.count > 0)
        fh_store_inferred(call, &own, longest);
    return 0;
}

int fh_check_one_tensor(struct fh_list list)
{
    return list.size == 1 ? 0
                          : FH_REFUSE_AS_GAP("%s has %" PRId64
                                             " tensors; Foothill takes the whole batch in one",
                                             list.name, list.size);
}

FH_OPERATOR(aclnnPromptFlashAttentionV3, ("aclnn_prompt_flash_attention_v3.h", FH_FLT),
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
    return fh_infer(
        call, &heads,
        (struct fh_inference){{query, key, value, pseShiftOptional, .mask = attenMaskOptional},
                              actualSeqLengthsOptional,
                              actualSeqLengthsKvOptional,
                              scaleValue,
                              {sparseMode, preTokens, nextTokens},
                              .out = attentionOut});
}

/* One decoding step. Here actualSeqLengthsOptional gives the lengths of the keys. */
FH_OPERATOR(aclnnIncreFlashAttentionV4, ("aclnn_incre_flash_attention_v4.h", FH_FLT), FH_IN(query),
            FH_LIST_IN(key), FH_LIST_IN(value), FH_OPTIONAL_IN(pseShiftOptional),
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

    struct fh_heads heads;
    FH_TRY(fh_check_absent(FH_VALUES(deqScale1Optional, quantScale1Optional, deqScale2Optional,
                                     quantScale2Optional, quantOffset2Optional,
                                     antiquantScaleOptional, antiquantOffsetOptional),
                           "quantised attention"));
    FH_TRY(fh_check_absent(FH_VALUES(kvPaddingSizeOptional), "padded keys"));
    FH_TRY(fh_check_one_tensor(key));
    FH_TRY(fh_check_one_tensor(value));
    FH_TRY(fh_check_choice("innerPrecise", innerPrecise, 0, 1, "0 or 1"));
    FH_TRY(fh_find_heads(inputLayout, LAYOUTS, "numHeads", numHeads, numKeyValueHeads, &heads));
    return fh_infer(call, &heads,
                    (struct fh_inference){{query, key.items[0], value.items[0], pseShiftOptional,
                                           attenMaskOptional, .block_table = blockTableOptional},
                                          .keys = actualSeqLengthsOptional,
                                          scaleValue,
                                          {.mode = 1},
                                          attentionOut,
                                          .block_size = blockSize});
}
