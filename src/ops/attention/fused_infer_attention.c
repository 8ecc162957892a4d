/* The versions of FusedInferAttentionScore. Each has the parameters of the one before, and more. */
#include "ops/attention/inference_attention.h"
#include "ops/core/declare.h"

/* A graph reserves one workspace for any lengths of the sequences. */
enum { MOST_WORKSPACE = 1 << 20 };

static const char *const LAYOUTS[] = {"BSH",      "BSND",      "BNSD",      "BNSD_BSND",
                                      "BSH_NBSD", "BSND_NBSD", "BNSD_NBSD", "TND",
                                      "TND_NTD",  "NTD",       "NTD_TND",   NULL};

static int infer_in(struct fh_call *call, const char *layout, int64_t count, int64_t groups,
                    struct fh_inference own)
{
    struct fh_heads heads;
    FH_TRY(fh_check_listed(call, own.values.query));
    FH_TRY(fh_find_heads(layout, LAYOUTS, "numHeads", count, groups, &heads));
    if (!strchr(heads.layout, 'T'))
        return fh_infer(call, &heads, own);
    heads.layout = heads.layout[0] == 'T' ? "BSND" : "BNSD";
    heads.out_layout = heads.out_layout[0] == 'T' ? "BSND" : "BNSD";
    return fh_infer_packed(call, &heads, own);
}

static fh_value unless_empty(fh_value value)
{
    return value && value->view.count > 0 ? value : NULL;
}

#define TENSORS                                                                                    \
    FH_IN(query), FH_LIST_IN(key), FH_LIST_IN(value), FH_OPTIONAL_IN(pseShiftOptional),            \
        FH_OPTIONAL_IN(attenMaskOptional), FH_OPTIONAL_INTEGERS(actualSeqLengthsOptional),         \
        FH_OPTIONAL_INTEGERS(actualSeqLengthsKvOptional), FH_OPTIONAL_IN(deqScale1Optional),       \
        FH_OPTIONAL_IN(quantScale1Optional), FH_OPTIONAL_IN(deqScale2Optional),                    \
        FH_OPTIONAL_IN(quantScale2Optional), FH_OPTIONAL_IN(quantOffset2Optional),                 \
        FH_OPTIONAL_IN(antiquantScaleOptional), FH_OPTIONAL_IN(antiquantOffsetOptional),           \
        FH_OPTIONAL_IN(blockTableOptional), FH_OPTIONAL_IN(queryPaddingSizeOptional),              \
        FH_OPTIONAL_IN(kvPaddingSizeOptional), FH_OPTIONAL_IN(keyAntiquantScaleOptional),          \
        FH_OPTIONAL_IN(keyAntiquantOffsetOptional), FH_OPTIONAL_IN(valueAntiquantScaleOptional),   \
        FH_OPTIONAL_IN(valueAntiquantOffsetOptional), FH_OPTIONAL_IN(keySharedPrefixOptional),     \
        FH_OPTIONAL_IN(valueSharedPrefixOptional),                                                 \
        FH_OPTIONAL_INTEGERS(actualSharedPrefixLenOptional)
#define ROTARY_PARTS                                                                               \
    FH_OPTIONAL_IN(queryRopeOptional), FH_OPTIONAL_IN(keyRopeOptional),                            \
        FH_OPTIONAL_IN(keyRopeAntiquantScaleOptional)
#define OPTIONS                                                                                    \
    FH_PLAIN(int64_t, numHeads), FH_PLAIN(double, scaleValue), FH_PLAIN(int64_t, preTokens),       \
        FH_PLAIN(int64_t, nextTokens), FH_STRING(inputLayout),                                     \
        FH_PLAIN(int64_t, numKeyValueHeads), FH_PLAIN(int64_t, sparseMode),                        \
        FH_PLAIN(int64_t, innerPrecise), FH_PLAIN(int64_t, blockSize),                             \
        FH_PLAIN(int64_t, antiquantMode), FH_PLAIN(bool, softmaxLseFlag),                          \
        FH_PLAIN(int64_t, keyAntiquantMode), FH_PLAIN(int64_t, valueAntiquantMode)
#define OUTPUTS FH_CONST_OUT(attentionOut), FH_OPTIONAL_CONST_OUT(softmaxLse)
#define OF_V3 TENSORS, ROTARY_PARTS, OPTIONS, OUTPUTS
#define OF_V4                                                                                      \
    TENSORS, ROTARY_PARTS, FH_OPTIONAL_IN(dequantScaleQueryOptional),                              \
        FH_OPTIONAL_IN(learnableSinkOptional), OPTIONS, FH_PLAIN(int64_t, queryQuantMode), OUTPUTS

FH_OPERATOR(aclnnFusedInferAttentionScoreV4,
            ("aclnn_fused_infer_attention_score_v4.h", FH_FLT, .most_workspace = MOST_WORKSPACE),
            OF_V4)
{
    /* These only describe tensors that are refused. */
    (void)actualSharedPrefixLenOptional, (void)antiquantMode, (void)keyAntiquantMode,
        (void)valueAntiquantMode;
    (void)queryQuantMode;
    FH_TRY(fh_check_absent(FH_VALUES(deqScale1Optional, quantScale1Optional, deqScale2Optional,
                                     quantScale2Optional, quantOffset2Optional,
                                     antiquantScaleOptional, antiquantOffsetOptional,
                                     keyAntiquantScaleOptional, keyAntiquantOffsetOptional,
                                     valueAntiquantScaleOptional, valueAntiquantOffsetOptional,
                                     keyRopeAntiquantScaleOptional, dequantScaleQueryOptional),
                           "quantised attention"));
    FH_TRY(fh_check_absent(FH_VALUES(queryPaddingSizeOptional, kvPaddingSizeOptional,
                                     keySharedPrefixOptional, valueSharedPrefixOptional),
                           "padded or shared keys"));
    FH_TRY(fh_check_absent(FH_VALUES(learnableSinkOptional), "attention sinks"));
    FH_TRY(fh_check_one_tensor(key));
    FH_TRY(fh_check_one_tensor(value));
    FH_TRY(fh_check_choice("innerPrecise", innerPrecise, 0, 3, "0 to 3"));
    if (softmaxLseFlag)
        FH_TRY(fh_aclnn_require(softmaxLse, "softmaxLse"));
    return infer_in(call, inputLayout, numHeads, numKeyValueHeads,
                    (struct fh_inference){{query, key.items[0], value.items[0], pseShiftOptional,
                                           attenMaskOptional, .block_table = blockTableOptional,
                                           unless_empty(keyRopeOptional)},
                                          actualSeqLengthsOptional,
                                          actualSeqLengthsKvOptional,
                                          scaleValue,
                                          {sparseMode, preTokens, nextTokens},
                                          attentionOut,
                                          softmaxLseFlag ? softmaxLse : NULL,
                                          blockSize,
                                          unless_empty(queryRopeOptional)});
}

FH_OPERATOR(aclnnFusedInferAttentionScoreV3,
            ("aclnn_fused_infer_attention_score_v3.h", FH_FLT, .most_workspace = MOST_WORKSPACE),
            OF_V3)
{
    return aclnnFusedInferAttentionScoreV4_body(call FH_EACH(FH_AS_NAME, TENSORS, ROTARY_PARTS),
                                                NULL, NULL FH_EACH(FH_AS_NAME, OPTIONS), 0,
                                                attentionOut, softmaxLse);
}

FH_OPERATOR(aclnnFusedInferAttentionScoreV2, ("aclnn_fused_infer_attention_score_v2.h", FH_FLT),
            TENSORS, OPTIONS, OUTPUTS)
{
    return aclnnFusedInferAttentionScoreV3_body(call FH_EACH(FH_AS_NAME, TENSORS), NULL, NULL,
                                                NULL FH_EACH(FH_AS_NAME, OPTIONS, OUTPUTS));
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a name
#define AS_ARGUMENT(name, public_type, own_type, reading) name,

aclnnStatus aclnnFusedInferAttentionScoreV3GetMaxWorkspaceSize(FH_EACH(FH_AS_PUBLIC, OF_V3)
                                                                   uint64_t *workspaceSize,
                                                               aclOpExecutor **executor)
{
    FH_TRY(aclnnFusedInferAttentionScoreV3GetWorkspaceSize(
        FH_EACH(AS_ARGUMENT, OF_V3) workspaceSize, executor));
    *workspaceSize = MOST_WORKSPACE;
    return 0;
}

aclnnStatus aclnnFusedInferAttentionScoreV4GetMaxWorkspaceSize(FH_EACH(FH_AS_PUBLIC, OF_V4)
                                                                   uint64_t *workspaceSize,
                                                               aclOpExecutor **executor)
{
    FH_TRY(aclnnFusedInferAttentionScoreV4GetWorkspaceSize(
        FH_EACH(AS_ARGUMENT, OF_V4) workspaceSize, executor));
    *workspaceSize = MOST_WORKSPACE;
    return 0;
}
