/*
 * Attention for training over sequences that lie end to end, in the layout TND. The host knows
 * their lengths, so each run of sequences of one length is an ordinary step, and padding costs
 * nothing.
 */
#include "ops/attention/heads.h"
#include "ops/core/declare.h"
#include "ops/core/reshape.h"

/* With the axes of plan/attention.h, and all the tokens as the rows of one batch. */
struct packed {
    struct fh_heads heads;
    struct fh_attention_values values;
    struct fh_attention attention;
    struct fh_sparsity sparsity;
    struct fh_items row_ends, key_ends;
    int64_t sequences; /* less those at the end that are unused */
};

/* Sequences that have one number of rows and one of keys. */
struct run {
    int64_t next, count; /* the sequence after it, and how many it has */
    int64_t first_row, first_key, first_score;
    int64_t rows, keys;
};

static int64_t length_of(struct fh_items ends, int64_t sequence)
{
    return ends.integers[sequence] - (sequence > 0 ? ends.integers[sequence - 1] : 0);
}

static int64_t heads_of(const struct packed *own)
{
    return own->heads.groups * own->heads.each;
}

/* After the last run, its firsts are the totals. */
static bool next_run(const struct packed *own, struct run *run)
{
    run->first_row += run->count * run->rows;
    run->first_key += run->count * run->keys;
    run->first_score += run->count * heads_of(own) * run->rows * run->keys;
    run->count = 0;
    if (run->next == own->sequences)
        return false;
    run->rows = length_of(own->row_ends, run->next);
    run->keys = length_of(own->key_ends, run->next);
    for (; run->next < own->sequences && length_of(own->row_ends, run->next) == run->rows &&
           length_of(own->key_ends, run->next) == run->keys;
         run->next++)
        run->count++;
    return true;
}

/* A run's tokens, as a batch. */
static fh_value batch_of(struct fh_call *call, fh_value tokens, const struct run *run, bool of_keys)
{
    return fh_tokens_as_batch(call, tokens, of_keys ? run->first_key : run->first_row, run->count,
                              of_keys ? run->keys : run->rows);
}

/* A run's part of a vector that has [heads, rows, columns] for each sequence in turn. */
static fh_value blocks_of(struct fh_call *call, const struct packed *own, const struct run *run,
                          fh_value vector, int64_t first, int64_t columns)
{
    int64_t dims[] = {run->count, own->heads.groups, own->heads.each, run->rows, columns};
    return fh_in_shape(
        call, fh_slice(call, vector, 0, first, run->count * heads_of(own) * run->rows * columns),
        FH_ATTENTION_RANK, dims);
}

static fh_value statistic_of(struct fh_call *call, const struct packed *own, const struct run *run,
                             fh_value all)
{
    return blocks_of(call, own, run, all, run->first_row * heads_of(own) * FH_STATISTIC_COPIES,
                     FH_STATISTIC_COPIES);
}

static struct fh_attention_values values_of(struct fh_call *call, struct packed *own,
                                            const struct run *run)
{
    const struct fh_attention_values *all = &own->values;
    struct fh_attention_values values = {batch_of(call, all->query, run, false),
                                         batch_of(call, all->key, run, true),
                                         batch_of(call, all->value, run, true),
                                         .row_max = statistic_of(call, own, run, all->row_max),
                                         statistic_of(call, own, run, all->sum)};
    if (all->mask)
        values.mask = fh_slice(call, fh_slice(call, all->mask, FH_ROW_AXIS, 0, run->rows),
                               FH_COLUMN_AXIS, 0, run->keys);
    if (all->dropout_mask)
        values.dropout_mask =
            blocks_of(call, own, run, all->dropout_mask, run->first_score, run->keys);
    fh_set_band(&own->attention, own->sparsity, values.mask, run->rows, run->keys);
    return values;
}

static int check_ends(struct fh_items ends, int64_t sequences, fh_value tokens)
{
    for (int64_t i = 0; i < sequences; i++)
        if (ends.integers[i] < (i > 0 ? ends.integers[i - 1] : 0) ||
            ends.integers[i] > tokens->view.dims[0])
            return FH_REFUSE("%s[%" PRId64 "] is %" PRId64
                             "; the ends must not fall, nor pass the %" PRId64 " tokens of %s",
                             ends.name, i, ends.integers[i], tokens->view.dims[0], tokens->name);
    return 0;
}

/* Zeros at the end of both lists stand for sequences that are unused. */
static int find_sequences(struct fh_call *call, struct packed *own)
{
    if (own->row_ends.size == 0 || own->key_ends.size != own->row_ends.size)
        return FH_REFUSE(
            "%s has %" PRId64 " ends and %s %" PRId64 "; each needs one for each sequence",
            own->row_ends.name, own->row_ends.size, own->key_ends.name, own->key_ends.size);
    FH_TRY(fh_check_quantity(call, "the number of sequences", own->row_ends.size));
    own->sequences = own->row_ends.size;
    while (own->sequences > 0 && own->row_ends.integers[own->sequences - 1] == 0 &&
           own->key_ends.integers[own->sequences - 1] == 0)
        own->sequences--;
    FH_TRY(check_ends(own->row_ends, own->sequences, own->values.query));
    return check_ends(own->key_ends, own->sequences, own->values.key);
}

/* Checks a tensor of tokens against another, and splits it. It may have heads of another size. */
static int split_like(struct fh_call *call, fh_value *tensor, fh_value model, int64_t head_size)
{
    const int64_t *dims = model->view.dims;
    FH_TRY(fh_check_same_dtype(*tensor, model));
    FH_TRY(fh_check_shape(
        *tensor, 3,
        (int64_t[]){dims[FH_ROW_AXIS], dims[FH_KEY_HEAD_AXIS] * dims[FH_HEAD_AXIS], head_size}));
    *tensor = fh_with_axis_at(call, *tensor, 0);
    return fh_split_heads(call, tensor, "BSND", dims[FH_KEY_HEAD_AXIS], dims[FH_HEAD_AXIS]);
}

static int64_t head_size_of(fh_value split)
{
    return split->view.dims[FH_COLUMN_AXIS];
}

/* Every sequence takes the start of one mask, which covers the longest. */
static int find_mask(struct fh_call *call, struct packed *own, int64_t *scores)
{
    struct run run = {0};
    int64_t rows = 0, keys = 0;
    fh_value *mask = &own->values.mask;
    struct fh_view all = {.width = 1,
                          .rank = 3,
                          .dims = {heads_of(own), own->values.query->view.dims[FH_ROW_AXIS],
                                   own->values.key->view.dims[FH_ROW_AXIS]}};
    FH_TRY(fh_check_size(&all));
    while (next_run(own, &run)) {
        rows = fh_max(rows, run.rows);
        keys = fh_max(keys, run.keys);
    }
    *scores = run.first_score;
    if (*mask && own->sparsity.mode <= 1) {
        FH_TRY(fh_check_rank(*mask, 2, 2));
        FH_TRY(fh_check_case(call, "a mask that is larger than the longest sequence's scores",
                             (*mask)->view.dims[0] > rows || (*mask)->view.dims[1] > keys, *mask));
        if ((*mask)->view.dims[0] < rows || (*mask)->view.dims[1] < keys)
            return fh_check_shape(*mask, 2, (int64_t[]){rows, keys});
        *mask = fh_with_rank(call, *mask, 4);
    }
    return fh_check_mask(call, own->sparsity,
                         fh_slice(call, own->values.query, FH_ROW_AXIS, 0, rows), keys, mask);
}

static int check_statistic(struct fh_call *call, const struct packed *own, fh_value statistic)
{
    FH_TRY(fh_check_dtype(call, statistic, FH_F32));
    return fh_check_shape(
        statistic, 3,
        (int64_t[]){own->values.query->view.dims[FH_ROW_AXIS], heads_of(own), FH_STATISTIC_COPIES});
}

struct options {
    fh_value bias, padding_mask;
    struct fh_items prefix;
    const char *layout;
    int64_t heads, precision;
};

static int begin(struct fh_call *call, struct packed *own, struct options options)
{
    struct fh_attention_values *values = &own->values;
    fh_value *tokens[] = {&values->query, &values->key, &values->value};
    int64_t scores;
    FH_TRY(fh_check_listed(call, values->query));
    FH_TRY(fh_check_absent(FH_VALUES(options.padding_mask), "a padding mask"));
    FH_TRY(fh_check_absent(FH_VALUES(options.bias), "a bias over packed sequences"));
    if (options.prefix.size > 0)
        return FH_REFUSE_AS_GAP("%s is given; Foothill does not have prefixes",
                                options.prefix.name);
    FH_TRY(fh_check_choice("innerPrecise", options.precision, 0, 3, "0 to 3"));
    for (size_t i = 0; i < FH_COUNT_OF(tokens); i++)
        FH_TRY(fh_check_rank(*tokens[i], 3, 3));
    FH_TRY(fh_find_heads(options.layout, (const char *[]){"TND", NULL}, "headNum", options.heads,
                         values->key->view.dims[1], &own->heads));
    FH_TRY(find_sequences(call, own));
    own->heads.layout = own->heads.out_layout = "BSND";
    for (size_t i = 0; i < FH_COUNT_OF(tokens); i++)
        *tokens[i] = fh_with_axis_at(call, *tokens[i], 0);
    FH_TRY(fh_split_inputs(call, &own->heads, values));
    FH_TRY(check_statistic(call, own, values->row_max));
    FH_TRY(check_statistic(call, own, values->sum));
    FH_TRY(find_mask(call, own, &scores));
    return fh_find_dropout_mask(call, own->attention.keep_probability, scores,
                                &values->dropout_mask);
}

/* The tokens after the last sequence are 0. */
static void clear_tokens(struct fh_call *call, fh_value tokens, int64_t first)
{
    int64_t count = tokens->view.dims[FH_ROW_AXIS] - first;
    fh_store(call, fh_slice(call, tokens, FH_ROW_AXIS, first, count), fh_integer(call, 0));
}

/* The statistics have the shape [T, N, 8], but lie as [N, S, 8] for each sequence in turn. */
FH_OPERATOR(aclnnFlashAttentionVarLenScore, ("aclnn_flash_attention_score.h", FH_FLT), FH_IN(query),
            FH_IN(key), FH_IN(value), FH_OPTIONAL_IN(pseShiftOptional),
            FH_OPTIONAL_IN(dropMaskOptional), FH_OPTIONAL_IN(paddingMaskOptional),
            FH_OPTIONAL_IN(attenMaskOptional), FH_OPTIONAL_INTEGERS(prefixOptional),
            FH_INTEGERS(actualSeqQLen), FH_INTEGERS(actualSeqKvLen), FH_PLAIN(double, scaleValue),
            FH_PLAIN(double, keepProb), FH_PLAIN(int64_t, preTokens), FH_PLAIN(int64_t, nextTokens),
            FH_PLAIN(int64_t, headNum), FH_STRING(inputLayout), FH_PLAIN(int64_t, innerPrecise),
            FH_PLAIN(int64_t, sparseMode), FH_CONST_OUT(softmaxMaxOut), FH_CONST_OUT(softmaxSumOut),
            FH_OPTIONAL_CONST_OUT(softmaxOutOut), FH_CONST_OUT(attentionOutOut))
{
    struct packed own = {.values = {query, key, value, NULL, attenMaskOptional, softmaxMaxOut,
                                    softmaxSumOut, .dropout_mask = dropMaskOptional},
                         {(float)scaleValue, .keep_probability = keepProb},
                         {sparseMode, preTokens, nextTokens},
                         actualSeqQLen,
                         actualSeqKvLen};
    FH_TRY(begin(call, &own,
                 (struct options){pseShiftOptional, paddingMaskOptional, prefixOptional,
                                  inputLayout, headNum, innerPrecise}));
    FH_TRY(split_like(call, &attentionOutOut, own.values.query, head_size_of(own.values.value)));
    FH_TRY(fh_check_unused(call, softmaxOutOut));

    fh_value maxima = fh_dense_output(call, softmaxMaxOut, ACL_FLOAT),
             sums = fh_dense_output(call, softmaxSumOut, ACL_FLOAT);
    own.values.row_max = fh_as_vector(call, maxima);
    own.values.sum = fh_as_vector(call, sums);
    struct run run = {0};
    while (next_run(&own, &run) && call->status == 0) {
        struct fh_attention_values values = values_of(call, &own, &run);
        fh_value row_max = values.row_max, sum = values.sum;
        values.row_max =
            fh_temporary_like(call, fh_slice(call, sum, FH_COLUMN_AXIS, 0, 1), ACL_FLOAT);
        values.sum = fh_temporary_like(call, values.row_max, ACL_FLOAT);
        fh_store_attention(call, batch_of(call, attentionOutOut, &run, false), values,
                           own.attention);
        fh_store(call, row_max, values.row_max);
        fh_store(call, sum, values.sum);
    }
    FH_TRY(call->status);
    int64_t unused = query->view.dims[0] - run.first_row;
    clear_tokens(call, attentionOutOut, run.first_row);
    fh_store(call, fh_slice(call, maxima, 0, run.first_row, unused), fh_integer(call, 0));
    fh_store(call, fh_slice(call, sums, 0, run.first_row, unused), fh_integer(call, 0));
    fh_finish_dense_output(call, softmaxMaxOut, maxima);
    fh_finish_dense_output(call, softmaxSumOut, sums);
    return 0;
}

FH_OPERATOR(aclnnFlashAttentionUnpaddingScoreGrad, ("aclnn_flash_attention_score_grad.h", FH_FLT),
            FH_IN(query), FH_IN(key), FH_IN(value), FH_IN(dy), FH_OPTIONAL_IN(pseShiftOptional),
            FH_OPTIONAL_IN(dropMaskOptional), FH_OPTIONAL_IN(paddingMaskOptional),
            FH_OPTIONAL_IN(attenMaskOptional), FH_IN(softmaxMax), FH_IN(softmaxSum),
            FH_OPTIONAL_IN(softmaxInOptional), FH_IN(attentionIn),
            FH_OPTIONAL_INTEGERS(prefixOptional), FH_INTEGERS(actualSeqQLen),
            FH_INTEGERS(actualSeqKvLen), FH_PLAIN(double, scaleValue), FH_PLAIN(double, keepProb),
            FH_PLAIN(int64_t, preTokens), FH_PLAIN(int64_t, nextTokens), FH_PLAIN(int64_t, headNum),
            FH_STRING(inputLayout), FH_PLAIN(int64_t, innerPrecise), FH_PLAIN(int64_t, sparseMode),
            FH_CONST_OUT(dqOut), FH_CONST_OUT(dkOut), FH_CONST_OUT(dvOut),
            FH_OPTIONAL_CONST_OUT(dpseOut))
{
    struct packed own = {.values = {query, key, value, NULL, attenMaskOptional, softmaxMax,
                                    softmaxSum, .dropout_mask = dropMaskOptional},
                         {(float)scaleValue, .keep_probability = keepProb},
                         {sparseMode, preTokens, nextTokens},
                         actualSeqQLen,
                         actualSeqKvLen};
    struct fh_attention_values *all = &own.values;
    FH_TRY(begin(call, &own,
                 (struct options){pseShiftOptional, paddingMaskOptional, prefixOptional,
                                  inputLayout, headNum, innerPrecise}));
    FH_TRY(split_like(call, &dy, all->query, head_size_of(all->value)));
    FH_TRY(split_like(call, &attentionIn, all->query, head_size_of(all->value)));
    FH_TRY(split_like(call, &dqOut, all->query, head_size_of(all->query)));
    FH_TRY(split_like(call, &dkOut, all->key, head_size_of(all->key)));
    FH_TRY(split_like(call, &dvOut, all->value, head_size_of(all->value)));
    FH_TRY(fh_check_unused(call, softmaxInOptional));
    FH_TRY(fh_check_unused(call, dpseOut));

    all->row_max = fh_as_vector(call, softmaxMax);
    all->sum = fh_as_vector(call, softmaxSum);
    struct run run = {0};
    while (next_run(&own, &run) && call->status == 0) {
        struct fh_attention_values values = values_of(call, &own, &run);
        values.row_max = fh_slice(call, values.row_max, FH_COLUMN_AXIS, 0, 1);
        values.sum = fh_slice(call, values.sum, FH_COLUMN_AXIS, 0, 1);
        fh_store_attention_gradients(
            call,
            (struct fh_attention_gradients){
                batch_of(call, dy, &run, false), batch_of(call, dqOut, &run, false),
                batch_of(call, dkOut, &run, true), .value = batch_of(call, dvOut, &run, true)},
            batch_of(call, attentionIn, &run, false), values, own.attention);
    }
    FH_TRY(call->status);
    clear_tokens(call, dqOut, run.first_row);
    clear_tokens(call, dkOut, run.first_key);
    clear_tokens(call, dvOut, run.first_key);
    return 0;
}
