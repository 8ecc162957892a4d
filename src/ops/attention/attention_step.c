/* The steps of attention and its gradient, with their decompositions. Those make the scores for one
 * block of query rows at a time, so that memory grows with the sequence and not with its square. */
#include "ops/attention/attention_step.h"

#include <float.h>

#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/core/scalars.h"

enum { BLOCK_ROWS = 128 };

/* A step's operands, and the block of the scores that is being made. */
struct block {
    const struct fh_attention *attention;
    struct fh_attention_values values;
    struct fh_range rows, keys;
};

static struct block before_first_block(const struct fh_step *step, const fh_value *operands)
{
    const struct fh_attention *own = &step->attention;
    const int positions[] = {own->bias,         own->mask,    own->row_max,     own->sum,
                             own->dropout_mask, own->lengths, own->block_table, own->key_tail};
    fh_value given[FH_COUNT_OF(positions)];
    for (size_t i = 0; i < FH_COUNT_OF(positions); i++)
        given[i] = positions[i] ? operands[positions[i]] : NULL;
    return (struct block){own, .values = {operands[FH_QUERY], operands[FH_KEY], operands[FH_VALUE],
                                          given[0], given[1], given[2], given[3], given[4],
                                          given[5], given[6], given[7]}};
}

/* Moves to the next block of rows that see any key. */
static bool next_block(const struct fh_call *call, struct block *block)
{
    struct fh_sequence whole = block->attention->whole;
    while (block->rows.end < whole.rows && block->values.query->view.count > 0 &&
           call->status == 0) {
        block->rows =
            (struct fh_range){block->rows.end, fh_min(whole.rows, block->rows.end + BLOCK_ROWS)};
        block->keys = block->values.lengths
                          ? (struct fh_range){0, whole.keys}
                          : fh_band_of(whole, block->rows.begin, block->rows.end - 1);
        if (block->keys.begin < block->keys.end)
            return true;
    }
    return false;
}

static fh_value rows_of(struct fh_call *call, fh_value value, struct fh_range rows)
{
    return fh_slice(call, value, FH_ROW_AXIS, rows.begin, rows.end - rows.begin);
}

/* The block's part of a value that broadcasts to the scores. */
static fh_value part_of(struct fh_call *call, fh_value value, const struct block *block)
{
    if (value->view.dims[FH_ROW_AXIS] > 1)
        value = rows_of(call, value, block->rows);
    return fh_slice(call, value, FH_COLUMN_AXIS, block->keys.begin,
                    block->keys.end - block->keys.begin);
}

static fh_value transposed(struct fh_call *call, fh_value value)
{
    return fh_with_axes_swapped(call, value, FH_ROW_AXIS, FH_COLUMN_AXIS);
}

/* An iota over the block, of offset + per_row * row + per_key * key. As BOOL it is true where that
 * is not negative. */
static fh_value ramp(struct fh_call *call, const struct block *block, aclDataType dtype,
                     int64_t offset, int per_row, int per_key)
{
    struct fh_range rows = block->rows, keys = block->keys;
    struct fh_value_data *iota =
        fh_iota(call, dtype, 2, (int64_t[]){rows.end - rows.begin, keys.end - keys.begin});
    iota->view.offset = offset + per_row * rows.begin + per_key * keys.begin;
    iota->view.strides[0] = per_row;
    iota->view.strides[1] = per_key;
    return iota;
}

static fh_value only_where(struct fh_call *call, fh_value is_seen, fh_value scores)
{
    return fh_map(call, FH_SELECT, ACL_FLOAT, is_seen, scores, fh_double(call, -INFINITY));
}

/* Hides the scores outside each row's band, and those past their sequence's lengths. */
static fh_value within_band(struct fh_call *call, const struct block *block, fh_value scores)
{
    struct fh_sequence whole = block->attention->whole;
    if (!block->values.lengths) {
        if (block->keys.end - 1 > block->rows.begin + whole.after)
            scores = only_where(call, ramp(call, block, ACL_BOOL, whole.after, 1, -1), scores);
        if (block->keys.begin < block->rows.end - 1 - whole.before)
            scores = only_where(call, ramp(call, block, ACL_BOOL, whole.before, -1, 1), scores);
        return scores;
    }
    fh_value rows = fh_slice(call, block->values.lengths, FH_COLUMN_AXIS, 0, 1),
             keys = fh_slice(call, block->values.lengths, FH_COLUMN_AXIS, 1, 1);
    fh_value surplus = block->attention->aligns_ends ? fh_map(call, FH_SUB, ACL_INT64, keys, rows)
                                                     : fh_integer(call, whole.keys - whole.rows);
    int64_t usual = whole.keys - whole.rows; /* the surplus of keys that `whole`'s band is for */
    const fh_value ascending[][2] = {
        {ramp(call, block, ACL_INT64, 1, 1, 0), rows},
        {ramp(call, block, ACL_INT64, 1, 0, 1), keys},
        {ramp(call, block, ACL_INT64, usual - whole.after, -1, 1), surplus},
        {surplus, ramp(call, block, ACL_INT64, usual + whole.before, -1, 1)}};
    for (size_t i = 0; i < FH_COUNT_OF(ascending); i++)
        scores = only_where(call, fh_map(call, FH_LE, ACL_INT64, ascending[i][0], ascending[i][1]),
                            scores);
    return scores;
}

static fh_value scores_of(struct fh_call *call, const struct block *block)
{
    const struct fh_attention_values *values = &block->values;
    fh_value bias = fh_integer(call, 0);
    if (values->bias)
        bias = fh_map(call, FH_MUL, ACL_FLOAT, part_of(call, values->bias, block),
                      fh_double(call, block->attention->bias_scale));
    fh_value scores =
        fh_matmul_with_bias(call, ACL_FLOAT, bias, fh_double(call, block->attention->scale),
                            ACL_FLOAT, rows_of(call, values->query, block->rows),
                            transposed(call, rows_of(call, values->key, block->keys)));
    if (values->mask)
        scores = fh_map(call, FH_SELECT, ACL_FLOAT, part_of(call, values->mask, block),
                        fh_double(call, -INFINITY), scores);
    return within_band(call, block, scores);
}

/* exp(score - row_max). A row_max from the fused kernel comes from scores that were rounded
 * differently, so the exponent is clamped to 0. */
static fh_value weights_of(struct fh_call *call, const struct block *block, fh_value scores)
{
    scores =
        fh_map(call, FH_SUB, ACL_FLOAT, scores, rows_of(call, block->values.row_max, block->rows));
    return fh_map(call, FH_EXP, ACL_FLOAT,
                  fh_map(call, FH_MINIMUM, ACL_FLOAT, scores, fh_integer(call, 0)));
}

static fh_value after_dropout(struct fh_call *call, const struct block *block, fh_value weights)
{
    fh_value mask = block->values.dropout_mask;
    return mask ? fh_map(call, FH_SELECT, ACL_FLOAT, part_of(call, mask, block), weights,
                         fh_integer(call, 0))
                : weights;
}

/* What rows with these sums divide their weights by. Only a row that sees no key has a sum below 1.
 */
static fh_value divisors_of(struct fh_call *call, const struct block *block, fh_value sums)
{
    return fh_map(call, FH_MUL, ACL_FLOAT,
                  fh_map(call, FH_MAXIMUM, ACL_FLOAT, sums, fh_integer(call, 1)),
                  fh_double(call, block->attention->keep_probability));
}

/* A FLOAT temporary in the shape of `model`, but for the size of one axis. */
static fh_value filled(struct fh_call *call, fh_value model, int axis, int64_t size, double number)
{
    struct fh_view shape = model->view;
    shape.dims[axis] = size;
    return fh_store(call, fh_temporary(call, ACL_FLOAT, shape.rank, shape.dims),
                    fh_double(call, number));
}

fh_value fh_joined_columns(struct fh_call *call, fh_value first, fh_value tail)
{
    if (!tail)
        return first;
    struct fh_view shape = first->view;
    int64_t size = shape.dims[FH_COLUMN_AXIS], rest = tail->view.dims[FH_COLUMN_AXIS];
    shape.dims[FH_COLUMN_AXIS] += rest;
    fh_value joined = fh_temporary(call, shape.dtype, shape.rank, shape.dims);
    fh_store(call, fh_slice(call, joined, FH_COLUMN_AXIS, 0, size), first);
    fh_store(call, fh_slice(call, joined, FH_COLUMN_AXIS, size, rest), tail);
    return joined;
}

fh_value fh_tokens_as_batch(struct fh_call *call, fh_value tokens, int64_t first, int64_t count,
                            int64_t length)
{
    if (!tokens)
        return NULL;
    struct fh_value_data *batch =
        fh_derive(call, fh_slice(call, tokens, FH_ROW_AXIS, first, length));
    batch->view.dims[FH_BATCH_AXIS] = count;
    batch->view.strides[FH_BATCH_AXIS] = length * tokens->view.strides[FH_ROW_AXIS];
    fh_remeasure(&batch->view);
    return batch;
}

/* Gathers each sequence's blocks of a paged K or V. */
static fh_value unpaged(struct fh_call *call, fh_value cache, fh_value table)
{
    table = transposed(call, table);
    cache = fh_with_axis_at(call, cache, FH_ROW_AXIS);
    struct fh_view shape = cache->view;
    shape.dims[FH_BATCH_AXIS] = table->view.dims[FH_BATCH_AXIS];
    shape.dims[FH_ROW_AXIS] = table->view.dims[FH_ROW_AXIS];
    struct fh_selection selection = {
        .index_count = 1, .index_end = FH_ATTENTION_RANK, .own_axes = {-1, 1, 2, -1, 4, 5}};
    fh_value blocks = fh_gather(call, &selection, &shape, cache, &table);
    shape.dims[FH_ROW_AXIS] *= shape.dims[FH_ROW_AXIS + 1];
    shape.dims[FH_COLUMN_AXIS] = shape.dims[FH_COLUMN_AXIS + 1];
    return fh_in_shape(call, blocks, FH_ATTENTION_RANK, shape.dims);
}

/* The softmax of one block, up to its division. It writes the block's row_max and sum. */
static fh_value weights_with_statistics(struct fh_call *call, const struct block *block)
{
    const struct fh_attention_values *values = &block->values;
    fh_value scores = scores_of(call, block);
    if (values->bias) /* a bias of -inf hides even a key that is NaN */
        scores = only_where(call,
                            fh_map(call, FH_NE, ACL_FLOAT, part_of(call, values->bias, block),
                                   fh_double(call, -INFINITY)),
                            scores);
    fh_store(call, rows_of(call, values->row_max, block->rows),
             fh_map(call, FH_MAXIMUM, ACL_FLOAT,
                    fh_reduce(call, FH_MAX, ACL_FLOAT, scores, 1U << FH_COLUMN_AXIS),
                    fh_double(call, -FLT_MAX)));
    fh_value weights = weights_of(call, block, scores);
    fh_store(call, rows_of(call, values->sum, block->rows),
             fh_reduce(call, FH_SUM, ACL_FLOAT, weights, 1U << FH_COLUMN_AXIS));
    return weights;
}

static void decompose_attention(struct fh_call *call, const struct fh_step *step,
                                const fh_value *operands)
{
    struct block block = before_first_block(step, operands);
    struct fh_attention_values *values = &block.values, without_dropout = *values;
    fh_value out = operands[0];
    if (out->view.count == 0)
        return;
    if (values->dropout_mask) {
        /* Dropout does not change the statistics, so the fused kernel can make those. */
        struct fh_attention attention = step->attention;
        attention.keep_probability = 1;
        without_dropout.dropout_mask = NULL;
        fh_store_attention(call, out, without_dropout, attention);
    } else {
        fh_store(call, out, fh_integer(call, 0));
        values->row_max = values->row_max
                              ? fh_store(call, values->row_max, fh_double(call, -FLT_MAX))
                              : filled(call, out, FH_COLUMN_AXIS, 1, -FLT_MAX);
        values->sum = values->sum ? fh_store(call, values->sum, fh_integer(call, 0))
                                  : filled(call, out, FH_COLUMN_AXIS, 1, 0);
    }
    if (values->block_table) {
        values->key = unpaged(call, values->key, values->block_table);
        values->value = unpaged(call, values->value, values->block_table);
        if (values->key_tail)
            values->key_tail = unpaged(call, values->key_tail, values->block_table);
    }
    values->key = fh_joined_columns(call, values->key, values->key_tail);
    if (values->lengths) { /* values past a sequence's end may be NaN, which a weight of 0 would
                              keep */
        fh_value is_used = fh_map(call, FH_LT, ACL_INT64,
                                  fh_positions_along(call, &values->value->view, FH_ROW_AXIS),
                                  fh_slice(call, values->lengths, FH_COLUMN_AXIS, 1, 1));
        values->value =
            fh_map(call, FH_SELECT, ACL_FLOAT, is_used, values->value, fh_integer(call, 0));
    }
    while (next_block(call, &block)) {
        fh_value weights =
            values->dropout_mask
                ? after_dropout(call, &block, weights_of(call, &block, scores_of(call, &block)))
                : weights_with_statistics(call, &block);
        fh_value totals =
            fh_matmul(call, ACL_FLOAT, weights, rows_of(call, values->value, block.keys));
        fh_store(call, rows_of(call, out, block.rows),
                 fh_map(call, FH_DIV, ACL_FLOAT, totals,
                        divisors_of(call, &block, rows_of(call, values->sum, block.rows))));
    }
}

static void accumulate_matmul(struct fh_call *call, fh_value total, fh_value scale, fh_value a,
                              fh_value b)
{
    fh_store(call, total, fh_matmul_with_bias(call, ACL_FLOAT, total, scale, ACL_FLOAT, a, b));
}

/* FlashAttention's backward pass, for one block. `deltas` is that paper's D: each row's dot product
 * of the output and its gradient. Both it and `totals->out` are divided by the row's sum already.
 */
static void add_gradients(struct fh_call *call, const struct block *block,
                          const struct fh_attention_gradients *totals, fh_value deltas)
{
    const struct fh_attention_values *values = &block->values;
    fh_value scale = fh_double(call, block->attention->scale),
             out = rows_of(call, totals->out, block->rows);
    fh_value weights = weights_of(call, block, scores_of(call, block));
    accumulate_matmul(call, rows_of(call, totals->value, block->keys), fh_integer(call, 1),
                      transposed(call, after_dropout(call, block, weights)), out);
    fh_value weight_gradient = fh_matmul(
        call, ACL_FLOAT, out, transposed(call, rows_of(call, values->value, block->keys)));
    fh_value centred = fh_map(call, FH_SUB, ACL_FLOAT, after_dropout(call, block, weight_gradient),
                              rows_of(call, deltas, block->rows));
    fh_value score_gradient = fh_map(call, FH_MUL, ACL_FLOAT, centred, weights);
    accumulate_matmul(call, rows_of(call, totals->query, block->rows), scale, score_gradient,
                      rows_of(call, values->key, block->keys));
    accumulate_matmul(call, rows_of(call, totals->key, block->keys), scale,
                      transposed(call, score_gradient), rows_of(call, values->query, block->rows));
    if (totals->bias) {
        fh_value total = part_of(call, totals->bias, block);
        fh_value part = fh_temporary(call, ACL_FLOAT, FH_ATTENTION_RANK, total->view.dims);
        fh_store_summed(call, part, score_gradient);
        fh_store(call, total,
                 fh_map(call, FH_ADD_SCALED, ACL_FLOAT, total, part,
                        fh_double(call, block->attention->bias_scale)));
    }
}

static void decompose_gradient(struct fh_call *call, const struct fh_step *step,
                               const fh_value *operands)
{
    const struct fh_attention *own = &step->attention;
    struct block block = before_first_block(step, operands);
    int64_t heads = operands[0]->view.dims[FH_HEAD_AXIS];
    struct fh_attention_gradients totals = {
        .out = fh_map(call, FH_DIV, ACL_FLOAT, operands[FH_OUT_GRADIENT],
                      divisors_of(call, &block, block.values.sum))};
    fh_value deltas =
        fh_reduce(call, FH_SUM, ACL_FLOAT,
                  fh_map(call, FH_MUL, ACL_FLOAT, totals.out, operands[FH_ATTENTION_OUT]),
                  1U << FH_COLUMN_AXIS);
    deltas = fh_map(call, FH_MUL, ACL_FLOAT, deltas, fh_double(call, own->keep_probability));
    totals.query = filled(call, operands[0], FH_HEAD_AXIS, heads, 0);
    totals.key = filled(call, operands[FH_KEY_GRADIENT], FH_HEAD_AXIS, heads, 0);
    totals.value = filled(call, operands[FH_VALUE_GRADIENT], FH_HEAD_AXIS, heads, 0);
    if (own->bias_gradient)
        totals.bias =
            filled(call, operands[own->bias_gradient], FH_COLUMN_AXIS, own->whole.keys, 0);
    while (next_block(call, &block))
        add_gradients(call, &block, &totals, deltas);
    fh_store(call, operands[0], totals.query);
    fh_store_summed(call, operands[FH_KEY_GRADIENT], totals.key);
    fh_store_summed(call, operands[FH_VALUE_GRADIENT], totals.value);
    if (totals.bias)
        fh_store_summed(call, operands[own->bias_gradient], totals.bias);
}

/* Copies a value whose rows are not contiguous, but not its repeats along axes that broadcast. */
static fh_value with_contiguous_rows(struct fh_call *call, fh_value value)
{
    if (!value || value->view.dims[FH_COLUMN_AXIS] <= 1 || value->view.strides[FH_COLUMN_AXIS] == 1)
        return value;
    const struct fh_view *view = &value->view;
    for (int axis = 0; axis < FH_COLUMN_AXIS; axis++)
        if (view->strides[axis] == 0 && view->dims[axis] > 1)
            value = fh_slice(call, value, axis, 0, 1);
    return fh_broadcast(call, fh_dense_copy(call, value, view->dtype), view->rank, view->dims);
}

void fh_store_attention(struct fh_call *call, fh_value out, struct fh_attention_values values,
                        struct fh_attention attention)
{
    const unsigned partly = FH_READ | FH_PARTLY_USED;
    fh_value inputs[] = {values.query, values.key,  values.value,
                         values.bias,  values.mask, values.key_tail};
    for (size_t i = 0; i < FH_COUNT_OF(inputs); i++)
        inputs[i] = with_contiguous_rows(call, inputs[i]);
    struct fh_step *step = fh_begin_step(call, FH_STEP_ATTENTION);
    fh_add_operand(step, out, FH_WRITE);
    fh_add_operand(step, inputs[0], values.lengths ? partly : FH_READ);
    fh_add_operand(step, inputs[1], partly);
    fh_add_operand(step, inputs[2], partly);
    attention.bias = fh_add_optional_operand(step, inputs[3], partly | FH_SELECTOR);
    attention.mask = fh_add_optional_operand(step, inputs[4], partly | FH_SELECTOR);
    attention.row_max = fh_add_optional_operand(step, values.row_max, FH_WRITE);
    attention.sum = fh_add_optional_operand(step, values.sum, FH_WRITE);
    attention.dropout_mask = fh_add_optional_operand(step, values.dropout_mask, FH_READ);
    attention.lengths = fh_add_optional_operand(step, values.lengths, FH_READ | FH_SELECTOR);
    attention.block_table =
        fh_add_optional_operand(step, values.block_table, FH_READ | FH_SELECTOR);
    attention.key_tail = fh_add_optional_operand(step, inputs[5], partly);
    step->attention = attention;
    fh_end_coarse_step(call, step, decompose_attention);
}

void fh_store_attention_gradients(struct fh_call *call, struct fh_attention_gradients gradients,
                                  fh_value out, struct fh_attention_values values,
                                  struct fh_attention attention)
{
    fh_value inputs[] = {values.query, values.key, values.value, out, gradients.out};
    for (size_t i = 0; i < FH_COUNT_OF(inputs); i++)
        inputs[i] = with_contiguous_rows(call, inputs[i]);
    values.bias = with_contiguous_rows(call, values.bias);
    values.mask = with_contiguous_rows(call, values.mask);
    struct fh_step *step = fh_begin_step(call, FH_STEP_ATTENTION_GRADIENT);
    fh_add_operand(step, gradients.query, FH_WRITE);
    for (size_t i = 0; i < FH_COUNT_OF(inputs); i++)
        fh_add_operand(step, inputs[i], FH_READ);
    fh_add_operand(step, gradients.key, FH_WRITE);
    fh_add_operand(step, gradients.value, FH_WRITE);
    attention.bias_gradient = fh_add_optional_operand(step, gradients.bias, FH_WRITE);
    attention.bias = fh_add_optional_operand(step, values.bias, FH_READ);
    attention.mask = fh_add_optional_operand(step, values.mask, FH_READ);
    attention.row_max = fh_add_operand(step, values.row_max, FH_READ);
    attention.sum = fh_add_operand(step, values.sum, FH_READ);
    attention.dropout_mask = fh_add_optional_operand(step, values.dropout_mask, FH_READ);
    step->attention = attention;
    fh_end_coarse_step(call, step, decompose_gradient);
}
