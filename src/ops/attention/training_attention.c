/* Attention with dropout and a gradient. Both make the weights again from the forward step's
 * statistics, a block of rows at a time, so memory grows with the sequence and not its square. */
#include "ops/attention/heads.h"
#include "ops/core/declare.h"
#include "ops/core/reshape.h"

static const char *const LAYOUTS[] = {"BSH", "SBH", "BSND", "BNSD", NULL};

enum { STATISTIC_COPIES = 8, BLOCK_ROWS = 128 };

struct training {
    struct fh_heads heads;
    struct fh_attention_values values;
    struct fh_attention attention;
    fh_value dropout_mask; /* for each score, 0 or not; NULL without dropout */
    double keep;
    int64_t rows, keys;
};

/* How many heads the keys have, which only their shape says. */
static int64_t count_groups(fh_value query, fh_value key, const char *layout, int64_t heads)
{
    const char *letter = strpbrk(layout, "NHnh");
    int64_t axis = letter ? letter - layout : FH_MAX_RANK;
    if (axis >= key->view.rank || axis >= query->view.rank || heads < 1 ||
        query->view.dims[axis] < heads)
        return 0;
    return key->view.dims[axis] / (query->view.dims[axis] / heads);
}

static int find_dropout_mask(struct fh_call *call, struct training *own, fh_value bits)
{
    if (!(own->keep > 0 && own->keep <= 1))
        return FH_REFUSE("keepProb is %g; it must be in (0, 1]", own->keep);
    FH_TRY(fh_check_dtype(call, bits, FH_U8));
    if (own->keep == 1)
        return 0;
    FH_TRY(fh_aclnn_require(bits, "dropMaskOptional"));
    struct fh_view shape = own->values.query->view;
    shape.dims[FH_COLUMN_AXIS] = own->keys;
    FH_TRY(fh_check_size(&shape));
    FH_TRY(fh_check_rank(bits, 1, 1));
    int64_t bytes = fh_divide_up(shape.count, 8);
    if (bits->view.count < bytes)
        return FH_REFUSE("%s has shape %s; it needs a bit for each of %" PRId64 " scores",
                         bits->name, fh_shape_text(bits).chars, shape.count);
    fh_value places = fh_host_vector(call, "the places of bits", ACL_UINT8, 8,
                                     (uint8_t[]){1, 2, 4, 8, 16, 32, 64, 128});
    struct fh_value_data *dropout_mask = fh_derive(
        call, fh_map(call, FH_BITWISE_AND, ACL_UINT8,
                     fh_with_axis_at(call, fh_slice(call, bits, 0, 0, bytes), 1), places));
    dropout_mask->view.rank = FH_ATTENTION_RANK;
    memcpy(dropout_mask->view.dims, shape.dims, sizeof shape.dims);
    fh_remeasure(&dropout_mask->view);
    fh_make_dense(&dropout_mask->view);
    own->dropout_mask = dropout_mask;
    return 0;
}

struct options {
    fh_value drop_mask, padding_mask;
    struct fh_items prefix;
    const char *layout;
    int64_t heads, precision;
    struct fh_sparsity sparsity;
};

/* Only inference may pad a mask or a bias past the scores. */
static int check_not_padded(const struct training *own, fh_value given, fh_value split)
{
    if (!split)
        return 0;
    const int64_t *dims = given->view.dims + given->view.rank - 2;
    if (dims[0] <= fh_max(own->rows, 1) && dims[1] <= fh_max(own->keys, 1))
        return 0;
    return FH_REFUSE("%s has shape %s, which is larger than the scores of %" PRId64
                     " queries and %" PRId64 " keys",
                     given->name, fh_shape_text(given).chars, own->rows, own->keys);
}

static int begin(struct fh_call *call, struct training *own, struct options options)
{
    struct fh_attention_values *values = &own->values;
    FH_TRY(fh_check_listed(call, values->query));
    FH_TRY(fh_check_absent(FH_VALUES(options.padding_mask), "a padding mask"));
    if (options.prefix.size > 0)
        return FH_REFUSE("%s is given; Foothill does not have prefixes", options.prefix.name);
    FH_TRY(fh_check_choice("innerPrecise", options.precision, 0, 3, "0 to 3"));
    FH_TRY(fh_find_heads(options.layout, LAYOUTS, "headNum", options.heads,
                         count_groups(values->query, values->key, options.layout, options.heads),
                         &own->heads));
    FH_TRY(fh_split_inputs(call, &own->heads, values));
    own->rows = values->query->view.dims[FH_ROW_AXIS];
    own->keys = values->key->view.dims[FH_ROW_AXIS];
    fh_value bias = values->bias, mask = values->mask;
    FH_TRY(fh_check_dtype(call, values->bias, FH_FLT));
    FH_TRY(fh_split_scores(call, values->query, own->keys, &values->bias));
    FH_TRY(fh_check_mask(call, options.sparsity, values->query, own->keys, &values->mask));
    FH_TRY(check_not_padded(own, bias, values->bias));
    FH_TRY(check_not_padded(own, mask, values->mask));
    FH_TRY(fh_split_statistic(call, values->query, STATISTIC_COPIES, &values->row_max));
    FH_TRY(fh_split_statistic(call, values->query, STATISTIC_COPIES, &values->sum));
    fh_set_band(&own->attention, options.sparsity, values->mask, own->rows, own->keys);
    return find_dropout_mask(call, own, options.drop_mask);
}

struct block {
    struct fh_range rows, keys;
};

static struct block block_at(const struct training *own, int64_t row)
{
    int64_t end = fh_min(own->rows, row + BLOCK_ROWS);
    return (struct block){{row, end}, fh_band_of(&own->attention, row, end - 1, own->keys)};
}

static fh_value some(struct fh_call *call, fh_value value, struct fh_range rows)
{
    return fh_slice(call, value, FH_ROW_AXIS, rows.begin, rows.end - rows.begin);
}

static fh_value transposed(struct fh_call *call, fh_value value)
{
    return fh_with_axes_swapped(call, value, FH_ROW_AXIS, FH_COLUMN_AXIS);
}

/* Keeps a score where offset + side * (row - key) is not negative, and else makes it -inf. */
static fh_value within(struct fh_call *call, fh_value scores, struct block block, int side,
                       int64_t offset)
{
    int64_t sizes[] = {block.rows.end - block.rows.begin, block.keys.end - block.keys.begin};
    offset += side * (block.rows.begin - block.keys.begin);
    if (offset >= sizes[side > 0] - 1)
        return scores;
    struct fh_value_data *dropout_mask = fh_iota(call, ACL_BOOL, 2, sizes);
    dropout_mask->view.offset = offset;
    dropout_mask->view.strides[0] = side;
    dropout_mask->view.strides[1] = -side;
    return fh_map(call, FH_SELECT, ACL_FLOAT, dropout_mask, scores, fh_double(call, -INFINITY));
}

/* exp(score - greatest) */
static fh_value weights_of(struct fh_call *call, const struct training *own, struct block block)
{
    const struct fh_attention_values *values = &own->values;
    fh_value scale = fh_double(call, own->attention.scale), start = fh_integer(call, 0);
    if (values->bias)
        start = fh_map(call, FH_MUL, ACL_FLOAT,
                       fh_part_of_scores(call, values->bias, block.rows, block.keys), scale);
    fh_value scores = fh_matmul_with_bias(call, ACL_FLOAT, start, scale, ACL_FLOAT,
                                          some(call, values->query, block.rows),
                                          transposed(call, some(call, values->key, block.keys)));
    if (values->mask)
        scores = fh_map(call, FH_SELECT, ACL_FLOAT,
                        fh_part_of_scores(call, values->mask, block.rows, block.keys),
                        fh_double(call, -INFINITY), scores);
    scores = within(call, scores, block, 1, own->attention.after);
    scores = within(call, scores, block, -1, own->attention.before);
    scores = fh_map(call, FH_SUB, ACL_FLOAT, scores, some(call, values->row_max, block.rows));
    /* A long sum is rounded otherwise than in the forward step, and large scores magnify that. */
    return fh_map(call, FH_EXP, ACL_FLOAT,
                  fh_map(call, FH_MINIMUM, ACL_FLOAT, scores, fh_integer(call, 0)));
}

static fh_value dropped(struct fh_call *call, const struct training *own, struct block block,
                        fh_value scores)
{
    return own->dropout_mask
               ? fh_map(call, FH_SELECT, ACL_FLOAT,
                        fh_part_of_scores(call, own->dropout_mask, block.rows, block.keys), scores,
                        fh_integer(call, 0))
               : scores;
}

/* What a row's weights are divided by. Only a row that sees no key has a sum below 1. */
static fh_value divisors_of(struct fh_call *call, const struct training *own)
{
    fh_value sums = fh_map(call, FH_MAXIMUM, ACL_FLOAT, own->values.sum, fh_integer(call, 1));
    return fh_map(call, FH_MUL, ACL_FLOAT, sums, fh_double(call, own->keep));
}

static int check_unused(const struct fh_call *call, fh_value tensor)
{
    FH_TRY(fh_check_dtype(call, tensor, FH_FLT));
    return tensor && tensor->view.count > 0 ? fh_check_shape(tensor, 1, (int64_t[]){0}) : 0;
}

/* The bias is added before the scale. */
FH_OPERATOR(aclnnFlashAttentionScore, ("aclnn_flash_attention_score.h", FH_FLT), FH_IN(query),
            FH_IN(key), FH_IN(value), FH_OPTIONAL_IN(pseShiftOptional),
            FH_OPTIONAL_IN(dropMaskOptional), FH_OPTIONAL_IN(paddingMaskOptional),
            FH_OPTIONAL_IN(attenMaskOptional), FH_OPTIONAL_INTEGERS(prefixOptional),
            FH_PLAIN(double, scaleValue), FH_PLAIN(double, keepProb), FH_PLAIN(int64_t, preTokens),
            FH_PLAIN(int64_t, nextTokens), FH_PLAIN(int64_t, headNum), FH_STRING(inputLayout),
            FH_PLAIN(int64_t, innerPrecise), FH_PLAIN(int64_t, sparseMode),
            FH_CONST_OUT(softmaxMaxOut), FH_CONST_OUT(softmaxSumOut),
            FH_OPTIONAL_CONST_OUT(softmaxOutOut), FH_CONST_OUT(attentionOutOut))
{
    struct training own = {.values = {query, key, value, pseShiftOptional, attenMaskOptional,
                                      softmaxMaxOut, softmaxSumOut},
                           {(float)scaleValue, .bias_scale = (float)scaleValue},
                           .keep = keepProb};
    FH_TRY(begin(call, &own,
                 (struct options){dropMaskOptional,
                                  paddingMaskOptional,
                                  prefixOptional,
                                  inputLayout,
                                  headNum,
                                  innerPrecise,
                                  {sparseMode, preTokens, nextTokens}}));
    FH_TRY(fh_split_output(call, &own.heads, &own.values, &attentionOutOut));
    FH_TRY(check_unused(call, softmaxOutOut));

    fh_value row_max = own.values.row_max, sum = own.values.sum;
    const int64_t *dims = fh_slice(call, sum, FH_COLUMN_AXIS, 0, 1)->view.dims;
    own.values.row_max = fh_temporary(call, ACL_FLOAT, FH_ATTENTION_RANK, dims);
    own.values.sum = fh_temporary(call, ACL_FLOAT, FH_ATTENTION_RANK, dims);
    fh_store_attention(call, attentionOutOut, own.values, own.attention);
    fh_store(call, row_max, own.values.row_max);
    fh_store(call, sum, own.values.sum);
    fh_value divisors = divisors_of(call, &own);
    for (int64_t row = 0;
         own.dropout_mask && sum->view.count > 0 && row < own.rows && call->status == 0;
         row += BLOCK_ROWS) {
        struct block block = block_at(&own, row);
        if (block.keys.begin == block.keys.end)
            continue;
        fh_value total =
            fh_matmul(call, ACL_FLOAT, dropped(call, &own, block, weights_of(call, &own, block)),
                      some(call, own.values.value, block.keys));
        fh_store(call, some(call, attentionOutOut, block.rows),
                 fh_map(call, FH_DIV, ACL_FLOAT, total, some(call, divisors, block.rows)));
    }
    return 0;
}

struct gradients {
    fh_value out;   /* divided by the divisors */
    fh_value means; /* of the weights' gradients, in the same units */
    fh_value query, key, value, bias;
};

static fh_value zeros(struct fh_call *call, fh_value model, int64_t heads)
{
    struct fh_view shape = model->view;
    shape.dims[FH_HEAD_AXIS] = heads;
    return fh_store(call, fh_temporary(call, ACL_FLOAT, shape.rank, shape.dims),
                    fh_integer(call, 0));
}

static void accumulate_matmul(struct fh_call *call, fh_value total, fh_value scale, fh_value a,
                              fh_value b)
{
    fh_store(call, total, fh_matmul_with_bias(call, ACL_FLOAT, total, scale, ACL_FLOAT, a, b));
}

static void add_gradients(struct fh_call *call, const struct training *own, struct block block,
                          const struct gradients *of)
{
    const struct fh_attention_values *values = &own->values;
    fh_value scale = fh_double(call, own->attention.scale), out = some(call, of->out, block.rows);
    fh_value weights = weights_of(call, own, block);
    accumulate_matmul(call, some(call, of->value, block.keys), fh_integer(call, 1),
                      transposed(call, dropped(call, own, block, weights)), out);
    fh_value score_gradient =
        fh_matmul(call, ACL_FLOAT, out, transposed(call, some(call, values->value, block.keys)));
    score_gradient = fh_map(call, FH_SUB, ACL_FLOAT, dropped(call, own, block, score_gradient),
                            some(call, of->means, block.rows));
    score_gradient = fh_map(call, FH_MUL, ACL_FLOAT, score_gradient, weights);
    accumulate_matmul(call, some(call, of->query, block.rows), scale, score_gradient,
                      some(call, values->key, block.keys));
    accumulate_matmul(call, some(call, of->key, block.keys), scale,
                      transposed(call, score_gradient), some(call, values->query, block.rows));
    if (of->bias) {
        fh_value total = fh_part_of_scores(call, of->bias, block.rows, block.keys);
        fh_value part = fh_temporary(call, ACL_FLOAT, FH_ATTENTION_RANK, total->view.dims);
        fh_store_summed(call, part, score_gradient);
        fh_store(call, total, fh_map(call, FH_ADD_SCALED, ACL_FLOAT, total, part, scale));
    }
}

static int split_like(struct fh_call *call, fh_value *gradient, fh_value given, fh_value split,
                      const char *layout)
{
    FH_TRY(fh_check_same_dtype(*gradient, given));
    FH_TRY(fh_check_same_shape(*gradient, given));
    return fh_split_heads(call, gradient, layout, split->view.dims[FH_KEY_HEAD_AXIS],
                          split->view.dims[FH_HEAD_AXIS]);
}

FH_OPERATOR(aclnnFlashAttentionScoreGrad, ("aclnn_flash_attention_score_grad.h", FH_FLT),
            FH_IN(query), FH_IN(key), FH_IN(value), FH_IN(dy), FH_OPTIONAL_IN(pseShiftOptional),
            FH_OPTIONAL_IN(dropMaskOptional), FH_OPTIONAL_IN(paddingMaskOptional),
            FH_OPTIONAL_IN(attenMaskOptional), FH_IN(softmaxMax), FH_IN(softmaxSum),
            FH_OPTIONAL_IN(softmaxInOptional), FH_IN(attentionIn),
            FH_OPTIONAL_INTEGERS(prefixOptional), FH_PLAIN(double, scaleValue),
            FH_PLAIN(double, keepProb), FH_PLAIN(int64_t, preTokens), FH_PLAIN(int64_t, nextTokens),
            FH_PLAIN(int64_t, headNum), FH_STRING(inputLayout), FH_PLAIN(int64_t, innerPrecise),
            FH_PLAIN(int64_t, sparseMode), FH_CONST_OUT(dqOut), FH_CONST_OUT(dkOut),
            FH_CONST_OUT(dvOut), FH_OPTIONAL_CONST_OUT(dpseOut))
{
    struct training own = {
        .values = {query, key, value, pseShiftOptional, attenMaskOptional, softmaxMax, softmaxSum},
        {.scale = (float)scaleValue},
        .keep = keepProb};
    struct fh_attention_values *values = &own.values;
    FH_TRY(begin(call, &own,
                 (struct options){dropMaskOptional,
                                  paddingMaskOptional,
                                  prefixOptional,
                                  inputLayout,
                                  headNum,
                                  innerPrecise,
                                  {sparseMode, preTokens, nextTokens}}));
    FH_TRY(fh_split_output(call, &own.heads, values, &dy));
    FH_TRY(fh_split_output(call, &own.heads, values, &attentionIn));
    FH_TRY(split_like(call, &dqOut, query, values->query, own.heads.layout));
    FH_TRY(split_like(call, &dkOut, key, values->key, own.heads.layout));
    FH_TRY(split_like(call, &dvOut, value, values->value, own.heads.layout));
    FH_TRY(check_unused(call, softmaxInOptional));
    struct gradients of = {0};
    if (pseShiftOptional && dpseOut && dpseOut->view.count > 0) {
        FH_TRY(fh_check_listed(call, dpseOut));
        FH_TRY(fh_check_same_shape(dpseOut, pseShiftOptional));
        fh_store(call, dpseOut, fh_integer(call, 0));
        FH_TRY(fh_split_scores(call, values->query, own.keys, &dpseOut));
        of.bias = zeros(call, dpseOut, dpseOut->view.dims[FH_HEAD_AXIS]);
    } else {
        FH_TRY(check_unused(call, dpseOut));
    }

    values->row_max = fh_slice(call, values->row_max, FH_COLUMN_AXIS, 0, 1);
    values->sum = fh_slice(call, values->sum, FH_COLUMN_AXIS, 0, 1);
    of.out = fh_map(call, FH_DIV, ACL_FLOAT, dy, divisors_of(call, &own));
    of.means =
        fh_reduce(call, FH_SUM, ACL_FLOAT, fh_map(call, FH_MUL, ACL_FLOAT, of.out, attentionIn),
                  1U << FH_COLUMN_AXIS);
    of.means = fh_map(call, FH_MUL, ACL_FLOAT, of.means, fh_double(call, keepProb));
    of.query = zeros(call, dqOut, own.heads.each);
    of.key = zeros(call, dkOut, own.heads.each);
    of.value = zeros(call, dvOut, own.heads.each);
    for (int64_t row = 0; dy->view.count > 0 && row < own.rows && call->status == 0;
         row += BLOCK_ROWS)
        if (block_at(&own, row).keys.begin < block_at(&own, row).keys.end)
            add_gradients(call, &own, block_at(&own, row), &of);
    fh_store(call, dqOut, of.query);
    fh_store_summed(call, dkOut, of.key);
    fh_store_summed(call, dvOut, of.value);
    if (of.bias)
        fh_store_summed(call,
                        dpseOut->view.strides[FH_COLUMN_AXIS] == 0 && own.keys > 1
                            ? fh_slice(call, dpseOut, FH_COLUMN_AXIS, 0, 1)
                            : dpseOut,
                        of.bias);
    return 0;
}
