/* The router of a mixture of experts: each token's k best experts and their weights. Of equal
 * scores the first expert wins. */
#include "ops/core/expressions.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/core/sort_step.h"

static const aclDataType dtype = ACL_FLOAT;

static fh_value softmax_of(struct fh_call *call, fh_value scores)
{
    return fh_materialise(call, fh_normalise(call, FH_SOFTMAX, fh_converted(call, scores, dtype),
                                             1U << (scores->view.rank - 1), 0,
                                             (struct fh_norm_operands){0}));
}

static int check_choices(const struct fh_call *call, fh_value x, int most_rank, int64_t k,
                         fh_value weights, fh_value experts)
{
    struct fh_view shape = x->view;
    FH_TRY(fh_check_kept_dtype(call, x, weights));
    FH_TRY(fh_check_rank(x, 2, most_rank));
    FH_TRY(fh_check_choice("k", k, 1, shape.dims[shape.rank - 1], "1 to the number of experts"));
    shape.dims[shape.rank - 1] = k;
    FH_TRY(fh_check_shape(weights, shape.rank, shape.dims));
    FH_TRY(fh_check_dtype(call, experts, FH_I32));
    return fh_check_same_shape(experts, weights);
}

/* A token that has finished goes to the expert after the last. Returns the whole softmax. */
static int route_by_softmax(struct fh_call *call, fh_value x, fh_value finished, int64_t k,
                            bool renormalises, struct fh_sorted out, fh_value *softmax)
{
    int last = x->view.rank - 1;
    FH_TRY(check_choices(call, x, 3, k, out.values, out.positions));
    FH_TRY(fh_check_dtype(call, finished, FH_BOOL));
    FH_TRY(fh_check_shape(finished, last, x->view.dims));
    FH_TRY(fh_check_quantity(call, "k", k));
    *softmax = renormalises ? NULL : softmax_of(call, x);
    struct fh_sorted best = fh_sort(call, renormalises ? x : *softmax, last, true, k);
    fh_store(call, out.values, renormalises ? softmax_of(call, best.values) : best.values);
    fh_store(call, out.positions,
             finished ? fh_map(call, FH_SELECT, ACL_INT64, fh_with_axis_at(call, finished, last),
                               fh_integer(call, x->view.dims[last]), best.positions)
                      : best.positions);
    return 0;
}

/* rowIdxOut numbers the choices with every token's first before any token's second. */
FH_OPERATOR(aclnnMoeGatingTopKSoftmax, ("aclnn_moe_gating_top_k_softmax.h", FH_FLT), FH_IN(x),
            FH_OPTIONAL_IN(finishedOptional), FH_PLAIN(int64_t, k), FH_OUT(yOut),
            FH_OUT(expertIdxOut), FH_OUT(rowIdxOut))
{
    fh_value softmax;
    FH_TRY(route_by_softmax(call, x, finishedOptional, k, false,
                            (struct fh_sorted){yOut, expertIdxOut}, &softmax));
    FH_TRY(fh_check_dtype(call, rowIdxOut, FH_I32));
    FH_TRY(fh_check_same_shape(rowIdxOut, yOut));
    int last = yOut->view.rank - 1;
    struct fh_value_data *numbers = fh_iota(call, ACL_INT64, last + 1, yOut->view.dims);
    numbers->view.strides[0] = last == 2 ? yOut->view.dims[1] : 1;
    numbers->view.strides[1] = 1;
    numbers->view.strides[last] = yOut->view.count / k;
    fh_store(call, rowIdxOut, numbers);
    return 0;
}

/* With `renorm` the softmax is over the chosen experts alone. */
FH_OPERATOR(aclnnMoeGatingTopKSoftmaxV2, ("aclnn_moe_gating_top_k_softmax_v2.h", FH_FLT), FH_IN(x),
            FH_OPTIONAL_IN(finishedOptional), FH_PLAIN(int64_t, k), FH_PLAIN(int64_t, renorm),
            FH_PLAIN(bool, outputSoftmaxResultFlag), FH_OUT(yOut), FH_OUT(expertIdxOut),
            FH_OPTIONAL_OUT(softmaxResultOutOptional))
{
    fh_value softmax;
    FH_TRY(fh_check_choice("renorm", renorm, 0, 1, "0 or 1"));
    FH_TRY(fh_check_dtype(call, softmaxResultOutOptional, FH_F32));
    FH_TRY(route_by_softmax(call, x, finishedOptional, k, renorm,
                            (struct fh_sorted){yOut, expertIdxOut}, &softmax));
    if (!outputSoftmaxResultFlag || renorm)
        return 0;
    FH_TRY(fh_aclnn_require(softmaxResultOutOptional, "softmaxResultOutOptional"));
    FH_TRY(fh_check_same_shape(softmaxResultOutOptional, x));
    fh_store(call, softmaxResultOutOptional, softmax);
    return 0;
}

/* Hides the experts outside each token's best groups. A group scores its best `counted`. */
static fh_value within_best_groups(struct fh_call *call, fh_value scores, int64_t groups,
                                   int64_t kept, int64_t counted)
{
    const int64_t *dims = scores->view.dims;
    fh_value grouped = fh_in_shape(call, scores, 3, (int64_t[]){dims[0], groups, dims[1] / groups}),
             totals = fh_materialise(
                 call, fh_reduce(call, FH_SUM, dtype,
                                 fh_sort(call, grouped, 2, true, counted).values, 4U)),
             is_kept = fh_temporary_like(call, totals, ACL_BOOL);
    fh_store_along(call, is_kept, fh_integer(call, 0), 1,
                   fh_sort(call, totals, 1, true, kept).positions, FH_REPLACES,
                   fh_integer(call, 1));
    return fh_in_shape(call, FH_OF(SELECT, is_kept, grouped, FH_NUMBER(-INFINITY)), 2, dims);
}

enum { SOFTMAX, SIGMOID };

static int check_norm(struct fh_call *call, int64_t renorm, int64_t norm_type)
{
    FH_TRY(fh_check_choice("normType", norm_type, SOFTMAX, SIGMOID, "0 (softmax) or 1 (sigmoid)"));
    FH_TRY(fh_check_choice("renorm", renorm, 0, 1, "0 or 1"));
    return fh_check_case(call, "a renorm of 1", renorm == 1, NULL);
}

static fh_value row_sums(struct fh_call *call, fh_value value)
{
    return fh_materialise(call, fh_reduce(call, FH_SUM, dtype, value, 2U));
}

/* DeepSeek-V3's router. The bias only chooses, and is no part of the weights. normOut is written
 * whatever `outFlag` says, since the gradient reads it. */
FH_OPERATOR(aclnnMoeGatingTopK, ("aclnn_moe_gating_top_k.h", FH_FLT), FH_IN(x),
            FH_OPTIONAL_IN(biasOptional), FH_PLAIN(int64_t, k), FH_PLAIN(int64_t, kGroup),
            FH_PLAIN(int64_t, groupCount), FH_PLAIN(int64_t, groupSelectMode),
            FH_PLAIN(int64_t, renorm), FH_PLAIN(int64_t, normType), FH_PLAIN(bool, outFlag),
            FH_PLAIN(double, routedScalingFactor), FH_PLAIN(double, eps), FH_OUT(yOut),
            FH_OUT(expertIdxOut), FH_OUT(normOut))
{
    (void)outFlag;
    FH_TRY(check_choices(call, x, 2, k, yOut, expertIdxOut));
    FH_TRY(fh_check_listed(call, biasOptional));
    FH_TRY(fh_check_shape(biasOptional, 1, x->view.dims + 1));
    FH_TRY(fh_check_dtype(call, normOut, FH_F32));
    FH_TRY(fh_check_same_shape(normOut, x));
    FH_TRY(check_norm(call, renorm, normType));
    FH_TRY(fh_check_choice("groupSelectMode", groupSelectMode, 0, 1,
                           "0 (the best) or 1 (the best two)"));
    int64_t experts = x->view.dims[1];
    if (groupCount < 1 || experts % groupCount != 0)
        return FH_REFUSE("groupCount is %" PRId64 "; it must divide the %" PRId64 " experts",
                         groupCount, experts);
    FH_TRY(fh_check_choice("kGroup", kGroup, 1, groupCount, "1 to groupCount"));
    FH_TRY(fh_check_choice("k", k, 1, kGroup * (experts / groupCount),
                           "at most the experts of kGroup groups"));
    FH_TRY(fh_check_quantity(call, "the number of experts in a group", experts / groupCount));
    if (x->view.count == 0)
        return 0;

    fh_value norms = normType == SOFTMAX ? softmax_of(call, x)
                                         : fh_materialise(call, FH_OF(SIGMOID, x)),
             scores = biasOptional ? FH_OF(ADD, norms, biasOptional) : norms;
    if (kGroup < groupCount)
        scores = within_best_groups(call, scores, groupCount, kGroup,
                                    fh_min(groupSelectMode + 1, experts / groupCount));
    fh_value chosen = fh_sort(call, scores, 1, true, k).positions,
             weights = fh_materialise(call, fh_take_along(call, norms, 1, chosen));
    if (normType == SIGMOID || renorm)
        weights = FH_OF(DIV, weights, FH_OF(ADD, row_sums(call, weights), FH_NUMBER(eps)));
    fh_store(call, yOut, FH_OF(MUL, weights, FH_NUMBER(routedScalingFactor)));
    fh_store(call, expertIdxOut, chosen);
    fh_store(call, normOut, norms);
    return 0;
}

FH_OPERATOR(aclnnMoeGatingTopKBackward, ("aclnn_moe_gating_top_k_backward.h", FH_FLT), FH_IN(xNorm),
            FH_IN(gradY), FH_IN(expertIdx), FH_PLAIN(int64_t, renorm), FH_PLAIN(int64_t, normType),
            FH_PLAIN(double, routedScalingFactor), FH_PLAIN(double, eps), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, xNorm));
    FH_TRY(fh_check_rank(gradY, 2, 2));
    FH_TRY(fh_check_same_shape(out, xNorm));
    FH_TRY(check_choices(call, out, 2, gradY->view.dims[1], gradY, expertIdx));
    FH_TRY(check_norm(call, renorm, normType));
    fh_value weights = fh_converted(call, fh_take_along(call, xNorm, 1, expertIdx), dtype),
             gradient = FH_OF(MUL, gradY, FH_NUMBER(routedScalingFactor));
    if (normType == SIGMOID || renorm) {
        fh_value total = FH_OF(ADD, row_sums(call, weights), FH_NUMBER(eps)),
                 mean = FH_OF(DIV, row_sums(call, FH_OF(MUL, gradient, weights)), total);
        gradient = FH_OF(DIV, FH_OF(SUB, gradient, mean), total);
    }
    gradient = fh_materialise(call, normType == SIGMOID ? FH_OF(SIGMOID_GRADIENT, gradient, weights)
                                                        : FH_OF(MUL, gradient, weights));
    fh_value scattered = fh_temporary_like(call, out, dtype);
    fh_store_along(call, scattered, FH_NUMBER(0), 1, expertIdx, FH_ADDS, gradient);
    fh_store(call, out,
             normType == SIGMOID ? scattered
                                 : FH_OF(SUB_SCALED, scattered, xNorm, row_sums(call, gradient)));
    return 0;
}
