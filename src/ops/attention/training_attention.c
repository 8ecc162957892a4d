/* Attention for training, which has dropout and saves each row's statistics for the gradient. */
#include "ops/attention/heads.h"
#include "ops/core/declare.h"
#include "ops/core/reshape.h"

static const char *const LAYOUTS[] = {"BSH", "SBH", "BSND", "BNSD", NULL};

struct training {
    struct fh_heads heads;
    struct fh_attention_values values;
    struct fh_attention attention;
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

static bool has_shape(fh_value tensor, int64_t batch, int64_t heads, int64_t rows, int64_t keys)
{
    return tensor->view.rank == 4 &&
           memcmp(tensor->view.dims, (int64_t[]){batch, heads, rows, keys}, sizeof(int64_t[4])) ==
               0;
}

/* A card takes only a few of the shapes that broadcast to the scores. */
static int check_shapes_for_a_card(struct fh_call *call, const struct training *own, fh_value bias,
                                   fh_value mask)
{
    int64_t batch = own->values.query->view.dims[FH_BATCH_AXIS], rows = own->rows, keys = own->keys,
            heads = own->heads.groups * own->heads.each;
    bool takes_bias = !bias || has_shape(bias, batch, heads, rows, keys) ||
                      has_shape(bias, batch, heads, 1, keys) ||
                      has_shape(bias, 1, heads, rows, keys);
    bool takes_mask =
        !mask || has_shape(mask, batch, heads, rows, keys) ||
        has_shape(mask, batch, 1, rows, keys) || has_shape(mask, 1, 1, rows, keys) ||
        (mask->view.rank == 2 && mask->view.dims[0] == rows && mask->view.dims[1] == keys);
    FH_TRY(fh_check_case(call, "a bias that only broadcasts to the scores", !takes_bias, bias));
    return fh_check_case(call, "a mask that only broadcasts to the scores", !takes_mask, mask);
}

static int begin(struct fh_call *call, struct training *own, struct options options)
{
    struct fh_attention_values *values = &own->values;
    FH_TRY(fh_check_listed(call, values->query));
    FH_TRY(fh_check_absent(FH_VALUES(options.padding_mask), "a padding mask"));
    if (options.prefix.size > 0)
        return FH_REFUSE_AS_GAP("%s is given; Foothill does not have prefixes",
                                options.prefix.name);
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
    FH_TRY(check_shapes_for_a_card(call, own, bias, values->mask ? mask : NULL));
    FH_TRY(fh_split_statistic(call, values->query, FH_STATISTIC_COPIES, &values->row_max));
    FH_TRY(fh_split_statistic(call, values->query, FH_STATISTIC_COPIES, &values->sum));
    fh_set_band(&own->attention, options.sparsity, values->mask, own->rows, own->keys);
    struct fh_view scores = values->query->view;
    scores.dims[FH_COLUMN_AXIS] = own->keys;
    FH_TRY(fh_check_size(&scores));
    FH_TRY(fh_find_dropout_mask(call, own->attention.keep_probability, scores.count,
                                &options.drop_mask));
    if (options.drop_mask)
        values->dropout_mask = fh_in_shape(call, options.drop_mask, scores.rank, scores.dims);
    return 0;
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
                                      softmaxMaxOut, .sum = softmaxSumOut},
                           {(float)scaleValue, (float)scaleValue, .keep_probability = keepProb}};
    FH_TRY(begin(call, &own,
                 (struct options){dropMaskOptional,
                                  paddingMaskOptional,
                                  prefixOptional,
                                  inputLayout,
                                  headNum,
                                  innerPrecise,
                                  {sparseMode, preTokens, nextTokens}}));
    FH_TRY(fh_split_output(call, &own.heads, &own.values, &attentionOutOut));
    FH_TRY(fh_check_unused(call, softmaxOutOut));

    fh_value row_max = own.values.row_max, sum = own.values.sum;
    const int64_t *dims = fh_slice(call, sum, FH_COLUMN_AXIS, 0, 1)->view.dims;
    own.values.row_max = fh_temporary(call, ACL_FLOAT, FH_ATTENTION_RANK, dims);
    own.values.sum = fh_temporary(call, ACL_FLOAT, FH_ATTENTION_RANK, dims);
    fh_store_attention(call, attentionOutOut, own.values, own.attention);
    fh_store(call, row_max, own.values.row_max);
    fh_store(call, sum, own.values.sum);
    return 0;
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
    struct training own = {.values = {query, key, value, pseShiftOptional, attenMaskOptional,
                                      softmaxMax, .sum = softmaxSum},
                           {(float)scaleValue, (float)scaleValue, .keep_probability = keepProb}};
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
    FH_TRY(fh_check_unused(call, softmaxInOptional));
    struct fh_attention_gradients gradients = {dy, dqOut, dkOut, .value = dvOut};
    if (pseShiftOptional && dpseOut && dpseOut->view.count > 0) {
        FH_TRY(fh_check_listed(call, dpseOut));
        FH_TRY(fh_check_same_shape(dpseOut, pseShiftOptional));
        fh_store(call, dpseOut, fh_integer(call, 0));
        FH_TRY(fh_split_scores(call, values->query, own.keys, &dpseOut));
        bool is_broadcast = dpseOut->view.strides[FH_COLUMN_AXIS] == 0 && own.keys > 1;
        gradients.bias = is_broadcast ? fh_slice(call, dpseOut, FH_COLUMN_AXIS, 0, 1) : dpseOut;
    } else {
        FH_TRY(fh_check_unused(call, dpseOut));
    }
    values->row_max = fh_slice(call, values->row_max, FH_COLUMN_AXIS, 0, 1);
    values->sum = fh_slice(call, values->sum, FH_COLUMN_AXIS, 0, 1);
    fh_store_attention_gradients(call, gradients, attentionIn, own.values, own.attention);
    return 0;
}
