/* A server's batch, in which prefills and decoding steps lie end to end. Each run of sequences with
 * one number of query rows is one step, so all the decoding steps share the threads. */
#include "ops/attention/inference_attention.h"
#include "ops/core/reshape.h"
#include "ops/core/scalars.h"

static int64_t start_of(struct fh_items ends, int64_t sequence)
{
    return sequence > 0 ? ends.integers[sequence - 1] : 0;
}

static int64_t span_of(struct fh_items ends, int64_t sequence)
{
    return ends.integers[sequence] - start_of(ends, sequence);
}

static int64_t keys_of(const struct fh_inference *own, int64_t sequence)
{
    return own->values.block_table ? own->keys.integers[sequence] : span_of(own->keys, sequence);
}

static int check_ends(struct fh_items ends, int64_t count, fh_value tokens)
{
    int64_t most = tokens->view.dims[FH_ROW_AXIS];
    bool is_valid = ends.size == count;
    for (int64_t i = 0; is_valid && i < count; i++)
        is_valid = ends.integers[i] >= start_of(ends, i) && ends.integers[i] <= most;
    return is_valid
               ? 0
               : FH_REFUSE("%s is %s; it must have the ends of %" PRId64 " sequences, rising to "
                           "at most the %" PRId64 " tokens of %s",
                           ends.name, fh_list_text(ends.integers, ends.size).chars, count, most,
                           tokens->name);
}

static int check_sequences(struct fh_call *call, struct fh_inference *own)
{
    fh_value table = own->values.block_table;
    int64_t count = own->rows.size, capacity;
    if (count == 0 || own->keys.size < count)
        return FH_REFUSE(
            "in the layout TND, actualSeqLengthsOptional and actualSeqLengthsKvOptional "
            "must each have an item for each sequence");
    FH_TRY(check_ends(own->rows, count, own->values.query));
    if (!table)
        return check_ends(own->keys, count, own->values.key);
    FH_TRY(fh_check_paging(call, own, fh_max(count, table->view.dims[0]), &capacity));
    return fh_check_lengths(own->keys, count, capacity);
}

static int add_batch_axes(struct fh_call *call, struct fh_inference *own)
{
    struct fh_attention_values *values = &own->values;
    fh_value *tensors[] = {&values->query, &own->query_tail, &own->out,        &own->logsumexp,
                           &values->key,   &values->value,   &values->key_tail};
    for (size_t i = 0; i < FH_COUNT_OF(tensors) - (values->block_table ? 3 : 0); i++)
        if (*tensors[i]) {
            FH_TRY(fh_check_rank(*tensors[i], 3, 3));
            *tensors[i] = fh_with_axis_at(call, *tensors[i], 0);
        }
    return call->status;
}

static void store_run(struct fh_call *call, const struct fh_inference *whole, int64_t first,
                      int64_t count)
{
    struct fh_inference run = *whole;
    struct fh_attention_values *values = &run.values;
    int64_t keys = 0;
    for (int64_t i = first; i < first + count; i++)
        keys = fh_max(keys, keys_of(whole, i));
    fh_value *of_rows[] = {&values->query, &run.query_tail, &run.out, &run.logsumexp},
             *of_keys[] = {&values->key, &values->value, &values->key_tail};
    for (size_t i = 0; i < FH_COUNT_OF(of_rows); i++)
        *of_rows[i] = fh_tokens_as_batch(call, *of_rows[i], start_of(whole->rows, first), count,
                                         span_of(whole->rows, first));
    run.rows = run.keys = (struct fh_items){0};
    if (values->block_table) {
        values->block_table = fh_slice(call, values->block_table, 0, first, count);
        run.keys = (struct fh_items){whole->keys.name, count, {whole->keys.integers + first}};
    }
    for (size_t i = 0; i < FH_COUNT_OF(of_keys) && !values->block_table; i++)
        *of_keys[i] =
            fh_tokens_as_batch(call, *of_keys[i], start_of(whole->keys, first), count, keys);
    if (run.out->view.count > 0)
        fh_store_inferred(call, &run, keys);
}

static bool are_alike(const struct fh_inference *own, int64_t one, int64_t other)
{
    return span_of(own->rows, one) == span_of(own->rows, other) &&
           (own->values.block_table || keys_of(own, one) == keys_of(own, other));
}

static int check_mask(struct fh_call *call, struct fh_inference *own)
{
    int64_t rows = 0, keys = 0;
    for (int64_t i = 0; i < own->rows.size; i++) {
        rows = fh_max(rows, span_of(own->rows, i));
        keys = fh_max(keys, keys_of(own, i));
    }
    FH_TRY(fh_check_absent(FH_VALUES(own->values.bias), "a bias in the layout TND"));
    if (own->sparsity.mode <= 1)
        FH_TRY(
            fh_check_absent(FH_VALUES(own->values.mask), "other masks than the triangle in TND"));
    own->values.bias = NULL;
    own->values.mask = own->sparsity.mode > 1 ? own->values.mask : NULL;
    return fh_check_mask(call, own->sparsity,
                         fh_slice(call, own->values.query, FH_ROW_AXIS, 0, rows), keys,
                         &own->values.mask);
}

static void fill_from(struct fh_call *call, fh_value out, int64_t row, double number)
{
    int64_t rest = out ? out->view.dims[FH_ROW_AXIS] - row : 0;
    if (rest > 0)
        fh_store(call, fh_slice(call, out, FH_ROW_AXIS, row, rest), fh_double(call, number));
}

int fh_infer_packed(struct fh_call *call, const struct fh_heads *heads, struct fh_inference own)
{
    if (own.values.block_table && own.values.block_table->view.count == 0)
        own.values.block_table = NULL;
    FH_TRY(fh_check_dtype(call, own.logsumexp, FH_F32));
    FH_TRY(add_batch_axes(call, &own));
    FH_TRY(fh_split_inference(call, heads, &own));
    FH_TRY(check_sequences(call, &own));
    FH_TRY(fh_check_shape(
        own.logsumexp, 4,
        (int64_t[]){1, own.out->view.dims[FH_ROW_AXIS], heads->groups * heads->each, 1}));
    if (own.logsumexp)
        FH_TRY(fh_split_heads(call, &own.logsumexp, "BSND", heads->groups, heads->each));
    FH_TRY(check_mask(call, &own));
    for (int64_t first = 0, end; first < own.rows.size && call->status == 0; first = end) {
        for (end = first + 1; end < own.rows.size && are_alike(&own, first, end);)
            end++;
        store_run(call, &own, first, end - first);
    }
    fill_from(call, own.out, start_of(own.rows, own.rows.size), 0);
    fill_from(call, own.logsumexp, start_of(own.rows, own.rows.size), -INFINITY);
    return 0;
}
