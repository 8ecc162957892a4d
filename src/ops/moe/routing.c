/* A server's routing: it sorts tokens by expert, counts them, and adds up the experts' results. */
#include "ops/core/expressions.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/core/sort_step.h"
#include "ops/moe/permute.h"

static const aclDataType dtype = ACL_FLOAT;

enum quantisation { NONE = -1, STATIC, DYNAMIC };

/* PAIRS lists each expert that has tokens with their count, and then zeros. */
enum counting { CUMULATIVE, EACH, PAIRS };

struct routing {
    fh_value x, experts, scales;
    int64_t most_rows, first_expert, expert_count;
    bool lists_slots; /* the indices give each row's slot, and not each slot's row */
    enum counting counting;
    fh_value rows, indices, counts, row_scales;
    enum quantisation quantisation;
    fh_value offset;
    bool drops_and_pads; /* so that the rows are [experts, capacity, width] */
    int64_t capacity;
    int64_t all_experts;
};

/* The scales are one for each token, which only move with it; or else one for all; or else they
 * smooth the columns, for all the experts or for each. */
static int check_scales(const struct fh_call *call, const struct routing *own, int64_t rows)
{
    FH_TRY(fh_check_dtype(call, own->scales, FH_F32));
    FH_TRY(fh_check_dtype(call, own->offset, FH_F32));
    FH_TRY(fh_check_dtype(call, own->row_scales, FH_F32));
    if (own->quantisation == STATIC) {
        FH_TRY(fh_aclnn_require(own->scales, "scaleOptional"));
        FH_TRY(fh_check_shape(own->scales, 1, (int64_t[]){1}));
        return fh_check_shape(own->offset, 1, (int64_t[]){1});
    }
    FH_TRY(fh_check_absent(FH_VALUES(own->offset), "an offset without static quantisation"));
    if (own->quantisation == NONE && !own->scales)
        return 0;
    FH_TRY(fh_aclnn_require(own->row_scales, "expandedScaleOutOptional"));
    FH_TRY(fh_check_shape(own->row_scales, 1, &rows));
    if (own->quantisation == NONE)
        return fh_check_shape(own->scales, 1, own->x->view.dims);
    bool is_shared = own->scales && own->scales->view.dims[0] == 1;
    return fh_check_shape(own->scales, 2,
                          (int64_t[]){is_shared ? 1 : own->expert_count, own->x->view.dims[1]});
}

static int check_rows(const struct routing *own, int64_t *rows)
{
    int64_t slots = own->experts->view.count, width = own->x->view.dims[1];
    if (!own->drops_and_pads) {
        *rows = own->most_rows > 0 ? fh_min(own->most_rows, slots) : slots;
        return fh_check_shape(own->rows, 2, (int64_t[]){*rows, width});
    }
    FH_TRY(fh_check_choice("expertCapacity", own->capacity, 1, slots > 0 ? own->x->view.dims[0] : 0,
                           "from 1 to the number of tokens"));
    if (own->lists_slots || own->expert_count != own->all_experts)
        return FH_REFUSE(
            "dropPadMode is 1, which needs rowIdxType 0 and the whole range of experts");
    FH_TRY(fh_check_shape(own->rows, 3, (int64_t[]){own->expert_count, own->capacity, width}));
    *rows = own->expert_count * own->capacity;
    return 0;
}

static int check_routing(const struct fh_call *call, const struct routing *own, int64_t *rows)
{
    bool is_quantised = own->quantisation != NONE;
    FH_TRY(fh_check_kept_dtype(call, own->x, is_quantised ? own->x : own->rows));
    FH_TRY(fh_check_permuted(call, own->x, own->x, own->indices, false));
    if (is_quantised) {
        FH_TRY(fh_check_dtype(call, own->x, FH_FLT));
        FH_TRY(fh_check_dtype(call, own->rows, FH_I8));
    }
    FH_TRY(fh_check_index_dtype(call, own->experts));
    FH_TRY(fh_check_rank(own->experts, 2, 2));
    int64_t slots = own->experts->view.count;
    FH_TRY(fh_check_shape(own->experts, 2,
                          (int64_t[]){own->x->view.dims[0], own->experts->view.dims[1]}));
    FH_TRY(check_rows(own, rows));
    FH_TRY(fh_check_shape(own->indices, 1, &slots));
    FH_TRY(fh_check_positions_dtype(call, own->indices, own->indices, 0));
    FH_TRY(fh_check_dtype(call, own->counts, FH_I32 | FH_I64));
    FH_TRY(own->counting == PAIRS ? fh_check_shape(own->counts, 2, (int64_t[]){own->all_experts, 2})
                                  : fh_check_shape(own->counts, 1, &own->expert_count));
    return check_scales(call, own, *rows);
}

static fh_value numbers_below(struct fh_call *call, int64_t count)
{
    return fh_positions_along(call, &(struct fh_view){.rank = 1, .dims = {count}}, 0);
}

static void store_pairs(struct fh_call *call, const struct routing *own, fh_value counts)
{
    fh_value zero = fh_integer(call, 0),
             is_idle = fh_cast(call, fh_map(call, FH_EQ, ACL_INT64, counts, zero), ACL_INT64),
             order = fh_sort(call, fh_materialise(call, is_idle), 0, false, own->expert_count)
                         .positions,
             listed = fh_slice(call, own->counts, 0, 0, own->expert_count);
    counts = fh_take_along(call, fh_materialise(call, counts), 0, order);
    fh_value experts =
        fh_map(call, FH_SELECT, ACL_INT64, fh_map(call, FH_EQ, ACL_INT64, counts, zero), zero,
               fh_map(call, FH_ADD, ACL_INT64, order, fh_integer(call, own->first_expert)));
    fh_store(call, own->counts, zero);
    fh_store(call, fh_slice(call, listed, 1, 0, 1),
             fh_with_axis_at(call, fh_materialise(call, experts), 1));
    fh_store(call, fh_slice(call, listed, 1, 1, 1), fh_with_axis_at(call, counts, 1));
}

/* The first sorted slot of each expert, and the end of the last. */
static fh_value starts_of(struct fh_call *call, fh_value sorted, int64_t expert_count)
{
    return fh_count_before(call, ACL_INT64, sorted,
                           fh_in_memory(call, numbers_below(call, expert_count + 1)), false);
}

static void store_counts(struct fh_call *call, const struct routing *own, fh_value starts)
{
    fh_value counts = fh_slice(call, starts, 0, 1, own->expert_count);
    if (own->counting != CUMULATIVE)
        counts = fh_map(call, FH_SUB, ACL_INT64, counts,
                        fh_slice(call, starts, 0, 0, own->expert_count));
    if (own->counting == PAIRS)
        store_pairs(call, own, counts);
    else
        fh_store(call, own->counts, counts);
}

static int store_rows(struct fh_call *call, const struct routing *own, fh_value slots,
                      fh_value experts)
{
    fh_value tokens = fh_materialise(call, fh_tokens_of(call, slots, own->experts->view.dims[1]));
    fh_value rows = fh_take_rows(call, own->x, tokens), scales = own->scales;
    if (own->quantisation == NONE) {
        fh_store(call, own->rows, rows);
        if (scales)
            fh_store(call, own->row_scales, fh_take_rows(call, scales, tokens));
        return 0;
    }
    if (own->quantisation == DYNAMIC && scales && scales->view.dims[0] > 1)
        scales = fh_take_rows(
            call, scales,
            fh_map(call, FH_MINIMUM, ACL_INT64, experts, fh_integer(call, own->expert_count - 1)));
    rows = fh_materialise(call, scales ? FH_OF(MUL, rows, scales) : rows);
    if (own->quantisation == DYNAMIC)
        return aclnnDynamicQuant_steps(call, rows, NULL, own->rows, own->row_scales);
    return aclnnQuantize_steps(call, rows, fh_host_vector(call, "1", dtype, 1, &(float){1}),
                               own->offset, ACL_INT8, 0, own->rows);
}

static void store_masked(struct fh_call *call, fh_value out, fh_value value, fh_value mask)
{
    fh_store_in_order(call, out,
                      fh_map(call, FH_SELECT, out->view.dtype, mask, value, fh_integer(call, 0)));
}

static int store_with_capacity(struct fh_call *call, const struct routing *own, fh_value local,
                               struct fh_sorted sorted, fh_value starts)
{
    const aclDataType index = ACL_INT64;
    fh_value capacity = fh_integer(call, own->capacity),
             rows = numbers_below(call, own->expert_count * own->capacity),
             experts = fh_materialise(call, fh_map(call, FH_DIV_TRUNC, index, rows, capacity)),
             ends = fh_slice(call, starts, 0, 1, own->expert_count);
    fh_value places = fh_map(call, FH_ADD, index, fh_take_along(call, starts, 0, experts),
                             fh_map(call, FH_REMAINDER, index, rows, capacity));
    fh_value is_used = fh_materialise(
        call, fh_map(call, FH_LT, index, places, fh_take_along(call, ends, 0, experts)));
    places =
        fh_materialise(call, fh_map(call, FH_SELECT, index, is_used, places, fh_integer(call, 0)));
    struct routing unmasked = *own;
    const int64_t dims[] = {rows->view.count, own->x->view.dims[1]};
    unmasked.rows = fh_temporary(call, own->rows->view.dtype, 2, dims);
    unmasked.row_scales = fh_temporary(call, dtype, 1, dims);
    FH_TRY(store_rows(call, &unmasked, fh_take_along(call, sorted.positions, 0, places), experts));
    store_masked(call, own->rows, unmasked.rows, fh_with_axis_at(call, is_used, 1));
    if (own->quantisation == DYNAMIC || (own->quantisation == NONE && own->scales))
        store_masked(call, own->row_scales, unmasked.row_scales, is_used);

    fh_value ranks =
                 fh_map(call, FH_SUB, index, fh_inverse_permutation(call, sorted.positions, index),
                        fh_take_along(call, starts, 0, local)),
             is_kept =
                 fh_map(call, FH_LOGICAL_AND, ACL_BOOL, fh_map(call, FH_LT, index, ranks, capacity),
                        fh_map(call, FH_LT, index, local, fh_integer(call, own->expert_count)));
    fh_store(
        call, own->indices,
        fh_map(call, FH_SELECT, index, is_kept,
               fh_map(call, FH_ADD, index, fh_map(call, FH_MUL, index, local, capacity), ranks),
               fh_integer(call, -1)));
    return 0;
}

/* The slots of other ranks' experts go last, and where each slot's row is listed, theirs is -1. */
static int route(struct fh_call *call, struct routing own)
{
    int64_t rows, slots = own.experts->view.count;
    FH_TRY(check_routing(call, &own, &rows));
    if (slots == 0) {
        if (own.counts)
            fh_store(call, own.counts, fh_integer(call, 0));
        return 0;
    }
    fh_value beyond = fh_integer(call, own.expert_count),
             local = fh_map(call, FH_SUB, ACL_INT64, fh_as_vector(call, own.experts),
                            fh_integer(call, own.first_expert));
    local =
        fh_materialise(call, fh_map(call, FH_SELECT, ACL_INT64,
                                    fh_map(call, FH_LT, ACL_INT64, local, fh_integer(call, 0)),
                                    beyond, fh_map(call, FH_MINIMUM, ACL_INT64, local, beyond)));
    struct fh_sorted sorted = fh_sort(call, local, 0, false, slots);
    fh_value starts =
        own.counts || own.drops_and_pads ? starts_of(call, sorted.values, own.expert_count) : NULL;
    if (own.counts)
        store_counts(call, &own, starts);
    if (own.drops_and_pads)
        return store_with_capacity(call, &own, local, sorted, fh_materialise(call, starts));
    FH_TRY(store_rows(call, &own, fh_slice(call, sorted.positions, 0, 0, rows),
                      fh_slice(call, sorted.values, 0, 0, rows)));
    fh_store(call, own.indices,
             own.lists_slots
                 ? sorted.positions
                 : fh_map(call, FH_SELECT, ACL_INT64, fh_map(call, FH_LT, ACL_INT64, local, beyond),
                          fh_inverse_permutation(call, sorted.positions, ACL_INT64),
                          fh_integer(call, -1)));
    return 0;
}

enum { MOST_EXPERTS = 10240 };

/* `expertCapacity` is only for the mode that drops and pads. */
FH_OPERATOR(aclnnMoeInitRoutingV3, ("aclnn_moe_init_routing_v3.h", FH_FLT | FH_I8), FH_IN(x),
            FH_IN(expertIdx), FH_OPTIONAL_IN(scaleOptional), FH_OPTIONAL_IN(offsetOptional),
            FH_PLAIN(int64_t, activeNum), FH_PLAIN(int64_t, expertCapacity),
            FH_PLAIN(int64_t, expertNum), FH_PLAIN(int64_t, dropPadMode),
            FH_PLAIN(int64_t, expertTokensNumType), FH_PLAIN(bool, expertTokensNumFlag),
            FH_PLAIN(int64_t, quantMode), FH_OPTIONAL_INTEGERS(activeExpertRangeOptional),
            FH_PLAIN(int64_t, rowIdxType), FH_OUT(expandedXOut), FH_OUT(expandedRowIdxOut),
            FH_OPTIONAL_OUT(expertTokensCountOrCumsumOutOptional),
            FH_OPTIONAL_OUT(expandedScaleOutOptional))
{
    struct fh_items range = activeExpertRangeOptional;
    fh_value counts = expertTokensCountOrCumsumOutOptional;
    FH_TRY(fh_check_supported("quantMode", quantMode, NONE, DYNAMIC,
                              "-1 (none), 0 (static) or 1 (dynamic)"));
    FH_TRY(fh_check_choice("dropPadMode", dropPadMode, 0, 1, "0 (dropless) or 1 (drop and pad)"));
    FH_TRY(fh_check_choice("expertTokensNumType", expertTokensNumType, CUMULATIVE, PAIRS,
                           "0 (cumulative), 1 (counts) or 2 (pairs)"));
    FH_TRY(fh_check_choice("rowIdxType", rowIdxType, 0, 1, "0 (to gather) or 1 (to scatter)"));
    FH_TRY(fh_check_choice("expertNum", expertNum, 1, MOST_EXPERTS, "1 to 10240"));
    int64_t first = range.size > 0 ? range.integers[0] : 0,
            end = range.size > 1 ? range.integers[1] : expertNum;
    if ((range.size != 0 && range.size != 2) || first < 0 || first >= end || end > expertNum)
        return FH_REFUSE("%s is %s; it must be a start and an end among the %" PRId64 " experts",
                         range.name, fh_list_text(range.integers, range.size).chars, expertNum);
    if (expertTokensNumFlag)
        FH_TRY(fh_aclnn_require(counts, "expertTokensCountOrCumsumOutOptional"));
    struct routing own = {x,
                          expertIdx,
                          scaleOptional,
                          activeNum,
                          first,
                          end - first,
                          rowIdxType == 1,
                          (enum counting)expertTokensNumType,
                          expandedXOut,
                          expandedRowIdxOut,
                          expertTokensNumFlag ? counts : NULL,
                          expandedScaleOutOptional,
                          (enum quantisation)quantMode,
                          offsetOptional,
                          dropPadMode == 1,
                          expertCapacity,
                          expertNum};
    return route(call, own);
}

static int check_older_modes(int64_t dropping, int64_t counting)
{
    FH_TRY(fh_check_supported("dropPadMode", dropping, 0, 0, "0 (dropless)"));
    return fh_check_choice("expertTokensCountOrCumsumFlag", counting, 0, 2,
                           "0 (none), 1 (cumulative) or 2 (counts)");
}

/* The wheel prefers this version for the sizes of Qwen3's mixture. */
FH_OPERATOR(aclnnMoeInitRoutingV2, ("aclnn_moe_init_routing_v2.h", FH_FLT | FH_I8), FH_IN(x),
            FH_IN(expertIdx), FH_PLAIN(int64_t, activeNum), FH_PLAIN(int64_t, expertCapacity),
            FH_PLAIN(int64_t, expertNum), FH_PLAIN(int64_t, dropPadMode),
            FH_PLAIN(int64_t, expertTokensCountOrCumsumFlag),
            FH_PLAIN(bool, expertTokensBeforeCapacityFlag), FH_OUT(expandedXOut),
            FH_OUT(expandedRowIdxOut), FH_OPTIONAL_OUT(expertTokensCountOrCumsumOutOptional),
            FH_OPTIONAL_OUT(expertTokensBeforeCapacityOutOptional))
{
    (void)expertTokensBeforeCapacityFlag, (void)expertTokensBeforeCapacityOutOptional;
    int64_t counting = expertTokensCountOrCumsumFlag;
    FH_TRY(check_older_modes(dropPadMode, counting));
    return aclnnMoeInitRoutingV3_body(call, x, expertIdx, NULL, NULL, activeNum, expertCapacity,
                                      expertNum, dropPadMode, counting == 2, counting > 0, NONE,
                                      (struct fh_items){0}, 0, expandedXOut, expandedRowIdxOut,
                                      expertTokensCountOrCumsumOutOptional, NULL);
}

FH_OPERATOR(aclnnMoeInitRoutingQuantV2, ("aclnn_moe_init_routing_quant_v2.h", FH_FLT), FH_IN(x),
            FH_IN(expertIdx), FH_OPTIONAL_IN(scaleOptional), FH_OPTIONAL_IN(offsetOptional),
            FH_PLAIN(int64_t, activeNum), FH_PLAIN(int64_t, expertCapacity),
            FH_PLAIN(int64_t, expertNum), FH_PLAIN(int64_t, dropPadMode),
            FH_PLAIN(int64_t, expertTokensCountOrCumsumFlag),
            FH_PLAIN(bool, expertTokensBeforeCapacityFlag), FH_PLAIN(int64_t, quantMode),
            FH_OUT(expandedXOut), FH_OUT(expandedRowIdxOut),
            FH_OPTIONAL_OUT(expertTokensCountOrCumsumOutOptional),
            FH_OPTIONAL_OUT(expertTokensBeforeCapacityOutOptional),
            FH_OPTIONAL_OUT(expandedScaleOutOptional))
{
    (void)expertTokensBeforeCapacityFlag, (void)expertTokensBeforeCapacityOutOptional;
    int64_t counting = expertTokensCountOrCumsumFlag;
    FH_TRY(check_older_modes(dropPadMode, counting));
    FH_TRY(fh_check_choice("quantMode", quantMode, STATIC, DYNAMIC, "0 (static) or 1 (dynamic)"));
    return aclnnMoeInitRoutingV3_body(
        call, x, expertIdx, scaleOptional, offsetOptional, activeNum, expertCapacity, expertNum,
        dropPadMode, counting == 2, counting > 0, quantMode, (struct fh_items){0}, 0, expandedXOut,
        expandedRowIdxOut, expertTokensCountOrCumsumOutOptional, expandedScaleOutOptional);
}

/* `rowIdx` numbers the slots, so that a slot's token is its number modulo the count of tokens. */
FH_OPERATOR(aclnnMoeInitRouting, ("aclnn_moe_init_routing.h", FH_FLT), FH_IN(x), FH_IN(rowIdx),
            FH_IN(expertIdx), FH_PLAIN(int64_t, activeNum), FH_OUT(expandedXOut),
            FH_OUT(expandedRowIdxOut), FH_OUT(expandedExpertIdxOut))
{
    FH_TRY(fh_check_permuted(call, x, expandedXOut, expandedRowIdxOut, false));
    FH_TRY(fh_check_rank(rowIdx, 2, 2));
    int64_t tokens = x->view.dims[0], k = rowIdx->view.dims[1], slots = rowIdx->view.count;
    FH_TRY(fh_check_choice("activeNum", activeNum, 0, INT64_MAX, "0 or more"));
    const fh_value lists[] = {rowIdx, expertIdx, expandedRowIdxOut, expandedExpertIdxOut};
    for (int i = 0; i < 4; i++) {
        FH_TRY(fh_check_dtype(call, lists[i], FH_I32));
        FH_TRY(fh_check_shape(lists[i], i < 2 ? 2 : 1, (int64_t[]){i < 2 ? tokens : slots, k}));
    }
    int64_t rows = expandedXOut->view.dims[0];
    /* The wheel makes room for every slot, whatever the number of active tokens. */
    if (rows != slots)
        FH_TRY(fh_check_shape(expandedXOut, 2,
                              (int64_t[]){fh_min(activeNum, tokens) * k, x->view.dims[1]}));
    if (slots == 0)
        return 0;
    struct fh_sorted sorted = fh_sort(call, fh_as_vector(call, expertIdx), 0, false, slots);
    struct fh_value_data *order = fh_derive(
        call,
        fh_materialise(call, fh_take_rows(call, fh_as_vector(call, rowIdx), sorted.positions)));
    order->name = rowIdx->name;
    fh_store(call, expandedRowIdxOut, fh_inverse_permutation(call, order, ACL_INT32));
    fh_store(call, expandedExpertIdxOut, sorted.values);
    fh_store(call, expandedXOut,
             fh_take_rows(call, x,
                          fh_map(call, FH_REMAINDER, ACL_INT64, fh_slice(call, order, 0, 0, rows),
                                 fh_integer(call, tokens))));
    return 0;
}

/* The row at which each expert's tokens end. */
FH_OPERATOR(aclnnMoeComputeExpertTokens, ("aclnn_moe_compute_expert_tokens.h", FH_I32),
            FH_IN(sortedExperts), FH_PLAIN(int64_t, numExperts), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, sortedExperts, out));
    FH_TRY(fh_check_rank(sortedExperts, 1, 1));
    FH_TRY(fh_check_choice("numExperts", numExperts, 1, MOST_EXPERTS, "1 to 10240"));
    FH_TRY(fh_check_shape(out, 1, &numExperts));
    store_counts(call, &(struct routing){.expert_count = numExperts, .counts = out},
                 starts_of(call, sortedExperts, numExperts));
    return 0;
}

/* x1 + x2 + the sum over a token's slots of scale * (its row + its expert's bias). A row of -1 was
 * dropped, and counts as 0. In modes 0 and 1 the first slots of all the tokens come first. */
FH_OPERATOR(aclnnMoeFinalizeRoutingV2, ("aclnn_moe_finalize_routing_v2.h", FH_FLT),
            FH_IN(expandedX), FH_IN(expandedRowIdx), FH_OPTIONAL_IN(x1Optional),
            FH_OPTIONAL_IN(x2Optional), FH_OPTIONAL_IN(biasOptional),
            FH_OPTIONAL_IN(scalesOptional), FH_OPTIONAL_IN(expertIdxOptional),
            FH_PLAIN(int64_t, dropPadMode), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, expandedX));
    FH_TRY(fh_check_choice("dropPadMode", dropPadMode, 0, 3, "0 to 3"));
    int rank = dropPadMode % 2 == 1 ? 3 : 2;
    FH_TRY(fh_check_rank(expandedX, rank, rank));
    const int64_t *dims = expandedX->view.dims, width = dims[rank - 1];
    fh_value rows = rank == 2
                        ? expandedX
                        : fh_in_shape(call, expandedX, 2, (int64_t[]){dims[0] * dims[1], width});
    FH_TRY(fh_check_permuted(call, rows, out, expandedRowIdx, false));
    int64_t tokens = out->view.dims[0], k = scalesOptional ? scalesOptional->view.dims[1] : 1;
    FH_TRY(fh_check_listed(call, scalesOptional));
    FH_TRY(fh_check_shape(scalesOptional, 2, (int64_t[]){tokens, k}));
    FH_TRY(fh_check_supported("the number of experts for each token", k, 1,
                              FH_MOST_EXPERTS_OF_A_TOKEN, "1 to 4096"));
    FH_TRY(fh_check_shape(expandedRowIdx, 1, (int64_t[]){tokens * k}));
    const fh_value addends[] = {x1Optional, x2Optional, biasOptional};
    for (int i = 0; i < 3; i++)
        if (addends[i]) {
            FH_TRY(fh_check_same_dtype(addends[i], out));
            FH_TRY(fh_check_shape(addends[i], 2,
                                  (int64_t[]){i < 2 ? tokens : addends[i]->view.dims[0], width}));
        }
    if (biasOptional)
        FH_TRY(fh_aclnn_require(expertIdxOptional, "expertIdxOptional"));
    FH_TRY(fh_check_dtype(call, expertIdxOptional, FH_I32 | FH_I64));
    FH_TRY(fh_check_shape(expertIdxOptional, 2, (int64_t[]){tokens, k}));
    if (out->view.count == 0)
        return 0;
    fh_value zero = fh_integer(call, 0),
             sum = FH_OF(ADD, x1Optional ? x1Optional : zero, x2Optional ? x2Optional : zero);
    for (int64_t i = 0; i < k && call->status == 0; i++) {
        fh_value places = dropPadMode < 2 ? fh_slice(call, expandedRowIdx, 0, i * tokens, tokens)
                                          : fh_every_nth(call, expandedRowIdx, 0, i, k, tokens);
        struct fh_value_data *kept = fh_derive(
            call, fh_materialise(call, fh_map(call, FH_MAXIMUM, ACL_INT64, places, zero)));
        kept->name = expandedRowIdx->name;
        fh_value term =
            FH_OF(SELECT, fh_map(call, FH_GE, ACL_INT64, fh_with_axis_at(call, places, 1), zero),
                  fh_take_rows(call, rows, kept), zero);
        if (biasOptional)
            term =
                FH_OF(ADD, term,
                      fh_take_rows(call, biasOptional,
                                   fh_as_vector(call, fh_slice(call, expertIdxOptional, 1, i, 1))));
        sum = scalesOptional ? FH_OF(ADD_SCALED, sum, term, fh_slice(call, scalesOptional, 1, i, 1))
                             : FH_OF(ADD, sum, term);
    }
    fh_store(call, out, sum);
    return 0;
}
