/*
 * Sorting tokens by expert, and back. A token has k slots, one for each of its experts, and
 * `sortedIndices` has the permuted row of each slot. A slot whose row is past the last is dropped.
 */
#include "ops/moe/permute.h"

#include "ops/core/expressions.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/core/sort_step.h"

static const aclDataType dtype = ACL_FLOAT;

int fh_check_permuted(const struct fh_call *call, fh_value given, fh_value made,
                      fh_value sorted_indices, bool is_padded)
{
    FH_TRY(fh_check_kept_dtype(call, given, made));
    FH_TRY(fh_check_rank(given, 2, 2));
    FH_TRY(fh_check_rank(made, 2, 2));
    FH_TRY(fh_check_shape(made, 2, (int64_t[]){made->view.dims[0], given->view.dims[1]}));
    FH_TRY(fh_check_index_dtype(call, sorted_indices));
    FH_TRY(fh_check_rank(sorted_indices, 1, 1));
    return fh_check_supported("paddedMode", is_padded, 0, 0, "false");
}

fh_value fh_inverse_permutation(struct fh_call *call, fh_value order, aclDataType index)
{
    fh_value inverse = fh_temporary_like(call, order, index);
    fh_store_along(call, inverse, fh_integer(call, 0), 0, order, FH_REPLACES,
                   fh_cast(call, fh_positions_along(call, &order->view, 0), index));
    return inverse;
}

fh_value fh_tokens_of(struct fh_call *call, fh_value slots, int64_t k)
{
    return fh_map(call, FH_DIV_TRUNC, ACL_INT64, slots, fh_integer(call, k));
}

/* A `numOutTokens` of 0 keeps every slot, and a negative one drops that many. */
FH_OPERATOR(aclnnMoeTokenPermute, ("aclnn_moe_token_permute.h", FH_FLT), FH_IN(tokens),
            FH_IN(indices), FH_PLAIN(int64_t, numOutTokens), FH_PLAIN(bool, paddedMode),
            FH_OUT(permuteTokensOut), FH_OUT(sortedIndicesOut))
{
    FH_TRY(fh_check_permuted(call, tokens, permuteTokensOut, sortedIndicesOut, paddedMode));
    FH_TRY(fh_check_index_dtype(call, indices));
    FH_TRY(fh_check_rank(indices, 1, 2));
    int64_t k = indices->view.rank == 2 ? indices->view.dims[1] : 1, slots = indices->view.count,
            rows = numOutTokens > 0 ? fh_min(numOutTokens, slots) : fh_max(slots + numOutTokens, 0);
    FH_TRY(fh_check_shape(indices, indices->view.rank, (int64_t[]){tokens->view.dims[0], k}));
    FH_TRY(fh_check_shape(sortedIndicesOut, 1, &slots));
    FH_TRY(fh_check_positions_dtype(call, sortedIndicesOut, sortedIndicesOut, 0));
    FH_TRY(fh_check_shape(permuteTokensOut, 2, (int64_t[]){rows, tokens->view.dims[1]}));
    if (slots == 0)
        return 0;
    fh_value order = fh_sort(call, fh_as_vector(call, indices), 0, false, slots).positions;
    fh_store(call, permuteTokensOut,
             fh_take_rows(call, tokens, fh_tokens_of(call, fh_slice(call, order, 0, 0, rows), k)));
    fh_store(call, sortedIndicesOut,
             fh_inverse_permutation(call, order, sortedIndicesOut->view.dtype));
    return 0;
}

/* For each slot its row of `permuted`, which is 0 if it was dropped. */
static fh_value rows_of_slots(struct fh_call *call, fh_value permuted, fh_value sorted_indices)
{
    int64_t rows = permuted->view.dims[0];
    if (rows >= sorted_indices->view.count)
        return fh_take_rows(call, permuted, sorted_indices);
    if (rows == 0)
        return fh_broadcast(call, fh_in_memory(call, FH_NUMBER(0)), 2,
                            (int64_t[]){sorted_indices->view.count, permuted->view.dims[1]});
    fh_value last = fh_integer(call, rows - 1),
             is_kept =
                 fh_map(call, FH_LE, ACL_INT64, fh_with_axis_at(call, sorted_indices, 1), last);
    return fh_map(
        call, FH_SELECT, permuted->view.dtype, is_kept,
        fh_take_rows(call, permuted, fh_map(call, FH_MINIMUM, ACL_INT64, sorted_indices, last)),
        fh_integer(call, 0));
}

/* Adds up each token's slots in order, in FLOAT. The weights are optional. */
static void store_combined(struct fh_call *call, fh_value out, fh_value permuted,
                           fh_value sorted_indices, int64_t k, fh_value weights)
{
    int64_t tokens = out->view.dims[0];
    fh_value slots = rows_of_slots(call, permuted, sorted_indices), sum = NULL;
    if (out->view.count == 0)
        return;
    for (int64_t i = 0; i < k && call->status == 0; i++) {
        fh_value term = k == 1 ? slots : fh_every_nth(call, slots, 0, i, k, tokens),
                 weight = weights ? fh_slice(call, weights, 1, i, 1) : NULL;
        sum = !sum     ? (weight ? FH_OF(MUL, term, weight) : term)
              : weight ? FH_OF(ADD_SCALED, sum, term, weight)
                       : FH_OF(ADD, sum, term);
    }
    fh_store(call, out, sum ? sum : FH_NUMBER(0));
}

/* `tokens` has a row for each k of the slots. */
static int check_slots(struct fh_call *call, fh_value tokens, fh_value sorted_indices, int64_t k,
                       fh_value probs)
{
    FH_TRY(fh_check_supported("the number of experts for each token", k, 1,
                              FH_MOST_EXPERTS_OF_A_TOKEN, "1 to 4096"));
    FH_TRY(fh_check_listed(call, probs));
    FH_TRY(fh_check_shape(probs, 2, (int64_t[]){tokens->view.dims[0], k}));
    return fh_check_shape(sorted_indices, 1, (int64_t[]){tokens->view.dims[0] * k});
}

static int64_t k_of(fh_value probs)
{
    return probs && probs->view.rank == 2 ? probs->view.dims[1] : 1;
}

FH_OPERATOR(aclnnMoeTokenPermuteGrad, ("aclnn_moe_token_permute_grad.h", FH_FLT),
            FH_IN(permutedOutputGrad), FH_IN(sortedIndices), FH_PLAIN(int64_t, numTopk),
            FH_PLAIN(bool, paddedMode), FH_OUT(out))
{
    FH_TRY(fh_check_permuted(call, permutedOutputGrad, out, sortedIndices, paddedMode));
    FH_TRY(check_slots(call, out, sortedIndices, numTopk, NULL));
    store_combined(call, out, permutedOutputGrad, sortedIndices, numTopk, NULL);
    return 0;
}

/* `restoreShapeOptional` is only for the padded mode. */
FH_OPERATOR(aclnnMoeTokenUnpermute, ("aclnn_moe_token_unpermute.h", FH_FLT), FH_IN(permutedTokens),
            FH_IN(sortedIndices), FH_OPTIONAL_IN(probsOptional), FH_PLAIN(bool, paddedMode),
            FH_OPTIONAL_INTEGERS(restoreShapeOptional), FH_OUT(out))
{
    (void)restoreShapeOptional;
    FH_TRY(fh_check_permuted(call, permutedTokens, out, sortedIndices, paddedMode));
    FH_TRY(check_slots(call, out, sortedIndices, k_of(probsOptional), probsOptional));
    store_combined(call, out, permutedTokens, sortedIndices, k_of(probsOptional), probsOptional);
    return 0;
}

/* Without probabilities, the permuted tokens may be absent, and probsGradOut is not written. */
FH_OPERATOR(aclnnMoeTokenUnpermuteGrad, ("aclnn_moe_token_unpermute_grad.h", FH_FLT),
            FH_OPTIONAL_IN(permutedTokensOptional), FH_IN(unpermutedTokensGrad),
            FH_IN(sortedIndices), FH_OPTIONAL_IN(probsOptional), FH_PLAIN(bool, paddedMode),
            FH_OPTIONAL_INTEGERS(restoreShapeOptional), FH_OUT(permutedTokensGradOut),
            FH_OPTIONAL_OUT(probsGradOut))
{
    (void)restoreShapeOptional;
    int64_t k = k_of(probsOptional), rows = permutedTokensGradOut->view.dims[0];
    FH_TRY(fh_check_permuted(call, unpermutedTokensGrad, permutedTokensGradOut, sortedIndices,
                             paddedMode));
    FH_TRY(check_slots(call, unpermutedTokensGrad, sortedIndices, k, probsOptional));
    FH_TRY(
        fh_check_dtype(call, permutedTokensOptional, FH_DTYPE(unpermutedTokensGrad->view.dtype)));
    FH_TRY(fh_check_same_shape(permutedTokensOptional, permutedTokensGradOut));
    FH_TRY(fh_check_listed(call, probsGradOut));
    FH_TRY(fh_check_choice("the number of permuted rows", rows, 0, sortedIndices->view.count,
                           "at most the size of sortedIndices"));
    fh_value slots =
                 fh_slice(call, fh_inverse_permutation(call, sortedIndices, ACL_INT64), 0, 0, rows),
             gradient = fh_take_rows(call, unpermutedTokensGrad, fh_tokens_of(call, slots, k));
    if (!probsOptional) {
        fh_store(call, permutedTokensGradOut, gradient);
        return 0;
    }
    FH_TRY(fh_aclnn_require(permutedTokensOptional, "permutedTokensOptional"));
    FH_TRY(fh_aclnn_require(probsGradOut, "probsGradOut"));
    FH_TRY(fh_check_same_shape(probsGradOut, probsOptional));
    gradient = fh_materialise(call, gradient);
    fh_value dots =
                 fh_materialise(call, fh_reduce(call, FH_SUM, dtype,
                                                FH_OF(MUL, gradient, permutedTokensOptional), 2U)),
             weights = fh_take_rows(
                 call, fh_with_axis_at(call, fh_as_vector(call, probsOptional), 1), slots);
    fh_store(call, permutedTokensGradOut, FH_OF(MUL, gradient, weights));
    fh_store_in_order(call, probsGradOut, rows_of_slots(call, dots, sortedIndices));
    return 0;
}
