#include "ops/attention/kv_cache.h"

#include "ops/core/declare.h"
#include "ops/core/expressions.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/indexing/scatter_nd.h"

static const aclDataType dtype = ACL_INT64;

/* With one axis for the slots. It is a copy unless the cache is dense. */
static fh_value by_slot(struct fh_call *call, fh_value cache)
{
    struct fh_view shape = cache->view;
    shape.dims[1] *= shape.dims[0];
    return fh_in_shape(call, cache, shape.rank - 1, shape.dims + 1);
}

static int check_cache(const struct fh_call *call, fh_value cache, fh_value rows, int64_t tokens)
{
    FH_TRY(fh_check_dtype(call, cache, FH_FLT | FH_I8));
    FH_TRY(fh_check_rank(cache, 3, 4));
    FH_TRY(fh_check_same_dtype(rows, cache));
    if (cache->view.count == 0)
        return FH_REFUSE("%s has shape %s; it must not be empty", cache->name,
                         fh_shape_text(cache).chars);
    struct fh_view shape = cache->view;
    shape.dims[1] = tokens;
    return fh_check_shape(rows, shape.rank - 1, shape.dims + 1);
}

/* A scatter skips nothing. So padding goes to slot 0, which then gets back what it should have. */
int fh_store_in_slots(struct fh_call *call, struct fh_list caches, struct fh_list rows,
                      fh_value slots)
{
    FH_TRY(fh_check_index_dtype(call, slots));
    FH_TRY(fh_check_rank(slots, 1, 1));
    for (int i = 0; i < caches.size; i++)
        FH_TRY(check_cache(call, caches.items[i], rows.items[i], slots->view.count));
    if (slots->view.count == 0)
        return 0;
    fh_value zero = fh_integer(call, 0);
    struct fh_value_data *targets =
        fh_derive(call, fh_with_axis_at(call, FH_OF(MAXIMUM, slots, zero), 1));
    targets->name = slots->name;
    fh_value owners = FH_OF(SELECT, FH_OF(EQ, slots, zero),
                            fh_positions_along(call, &slots->view, 0), fh_integer(call, -1)),
             owner = fh_materialise(call, fh_reduce(call, FH_MAX, dtype, owners, 1)),
             is_owned = fh_materialise(call, FH_OF(GE, owner, zero)),
             source = fh_materialise(call, FH_OF(MAXIMUM, owner, zero));
    for (int i = 0; i < caches.size; i++) {
        fh_value cache = caches.items[i], flat = by_slot(call, cache),
                 first = fh_slice(call, flat, 0, 0, 1),
                 kept =
                     fh_materialise(call, fh_map(call, FH_SELECT, flat->view.dtype, is_owned,
                                                 fh_take_rows(call, rows.items[i], source), first));
        FH_TRY(fh_scatter_nd(call, flat, targets, rows.items[i], false));
        fh_store(call, first, kept);
        if (!fh_is_dense(&cache->view))
            fh_store_in_order(call, cache, flat);
    }
    return 0;
}

/* MLA's cache: a token's latent vector is normalised, and its rotary part is turned. */
FH_OPERATOR(aclnnKvRmsNormRopeCache, ("aclnn_kv_rms_norm_rope_cache.h", FH_FLT), FH_IN(kv),
            FH_IN(gamma), FH_IN(cos), FH_IN(sin), FH_IN(index), FH_INOUT(kCacheRef),
            FH_INOUT(ckvCacheRef), FH_OPTIONAL_IN(kRopeScaleOptional),
            FH_OPTIONAL_IN(cKvScaleOptional), FH_OPTIONAL_IN(kRopeOffsetOptional),
            FH_OPTIONAL_IN(cKvOffsetOptional), FH_PLAIN(double, epsilon), FH_STRING(cacheMode),
            FH_PLAIN(bool, isOutputKv), FH_OUT(kRopeOut), FH_OUT(cKvOut))
{
    (void)isOutputKv;
    FH_TRY(fh_check_absent(
        FH_VALUES(kRopeScaleOptional, cKvScaleOptional, kRopeOffsetOptional, cKvOffsetOptional),
        "a quantised cache"));
    if (strcmp(cacheMode, "PA") != 0 && strcmp(cacheMode, "PA_BNSD") != 0)
        return FH_REFUSE_AS_GAP("cacheMode is \"%.40s\"; Foothill has PA and PA_BNSD", cacheMode);
    FH_TRY(fh_check_kept_dtype(call, kv, cKvOut));
    FH_TRY(fh_check_same_dtype(gamma, kv));
    FH_TRY(fh_check_rank(kv, 4, 4));
    FH_TRY(fh_check_rank(gamma, 1, 1));
    const int64_t *dims = kv->view.dims, latent = gamma->view.count, rest = dims[3] - latent;
    if (dims[1] != 1 || latent < 1 || rest < 1)
        return FH_REFUSE("kv has shape %s; it must have one head, which is longer than gamma",
                         fh_shape_text(kv).chars);
    int64_t tokens = dims[0] * dims[2];
    FH_TRY(fh_check_shape(cKvOut, 4, (int64_t[]){dims[0], 1, dims[2], latent}));
    FH_TRY(fh_check_shape(index, 1, &tokens));
    FH_TRY(fh_check_outputs_apart(ckvCacheRef, kCacheRef));
    FH_TRY(fh_check_same_dtype(kRopeOut, kv));
    FH_TRY(fh_check_shape(kRopeOut, 4, (int64_t[]){dims[0], 1, dims[2], rest}));
    fh_value turned = fh_temporary_like(call, kRopeOut, kv->view.dtype);
    FH_TRY(aclnnInterleaveRope_steps(call, fh_slice(call, kv, 3, latent, rest), cos, sin, turned));
    fh_value normalised = fh_temporary_like(call, cKvOut, kv->view.dtype);
    fh_store(call, normalised,
             fh_normalise(call, FH_RMS_NORM, fh_slice(call, kv, 3, 0, latent), 1U << 3, epsilon,
                          (struct fh_norm_operands){.weight = fh_with_rank(call, gamma, 4)}));
    struct fh_value_data *rows[] = {
        fh_derive(call, fh_in_shape(call, turned, 3, (int64_t[]){tokens, 1, rest})),
        fh_derive(call, fh_in_shape(call, normalised, 3, (int64_t[]){tokens, 1, latent}))};
    rows[0]->name = "the rotary part of kv";
    rows[1]->name = "the latent part of kv";
    FH_TRY(fh_check_same_dtype(kCacheRef, kv));
    FH_TRY(fh_check_same_dtype(ckvCacheRef, kv));
    FH_TRY(fh_store_in_slots(call, FH_VALUES(kCacheRef, ckvCacheRef), FH_VALUES(rows[0], rows[1]),
                             index));
    fh_store(call, kRopeOut, turned);
    fh_store(call, cKvOut, normalised);
    return 0;
}

/* For each row of the outputs its slot, or 0 if it lies after the last sequence. */
static fh_value find_slots(struct fh_call *call, fh_value table, fh_value ends, fh_value lengths,
                           fh_value offsets, fh_value rows, int64_t block_size, fh_value is_used)
{
    fh_value zero = fh_integer(call, 0), size = fh_integer(call, block_size),
             sequences =
                 fh_materialise(call, FH_OF(MINIMUM, fh_count_before(call, dtype, ends, rows, true),
                                            fh_integer(call, ends->view.count - 1))),
             starts = offsets ? FH_OF(SUB, offsets, FH_OF(REMAINDER, offsets, size)) : zero,
             shifts = FH_OF(ADD, FH_OF(SUB, lengths, ends), starts),
             places = FH_OF(SELECT, is_used,
                            FH_OF(ADD, rows, fh_take_rows(call, shifts, sequences)), zero);
    struct fh_selection selection = {
        .index_count = 2, .index_end = 1, .indexed_axes = {0, 1}, .own_axes = {-1}};
    fh_value blocks = fh_gather(call, &selection, &rows->view, table,
                                (fh_value[]){sequences, FH_OF(DIV_TRUNC, places, size)});
    struct fh_value_data *slots = fh_derive(
        call, FH_OF(SELECT, is_used,
                    FH_OF(ADD, FH_OF(MUL, blocks, size), FH_OF(REMAINDER, places, size)), zero));
    slots->name = table->name;
    return slots;
}

/* Lays each sequence's tokens end to end, from the start of the block that its offset lies in, as
 * op-plugin's test of a card has it. Rows after the last are 0. */
FH_OPERATOR(aclnnGatherPaKvCache, ("aclnn_gather_pa_kv_cache.h", FH_FLT | FH_I8), FH_IN(keyCache),
            FH_IN(valueCache), FH_IN(blockTables), FH_IN(seqLens), FH_OUT(keyRef), FH_OUT(valueRef),
            FH_OPTIONAL_IN(seqOffsetOptional), FH_STRING(cacheMode),
            FH_PLAIN(bool, isSeqLensCumsum))
{
    if (strcmp(cacheMode, "Norm") != 0)
        return FH_REFUSE_AS_GAP("cacheMode is \"%.40s\"; Foothill has Norm", cacheMode);
    FH_TRY(fh_check_listed(call, keyCache));
    FH_TRY(fh_check_rank(keyRef, 2, 3));
    FH_TRY(check_cache(call, keyCache, keyRef, keyRef->view.dims[0]));
    FH_TRY(fh_check_rank(valueCache, 3, 4));
    struct fh_view shape = valueCache->view;
    memcpy(shape.dims, keyCache->view.dims, 2 * sizeof *shape.dims);
    FH_TRY(fh_check_shape(valueCache, shape.rank, shape.dims));
    FH_TRY(check_cache(call, valueCache, valueRef, keyRef->view.dims[0]));
    FH_TRY(fh_check_index_dtype(call, blockTables));
    FH_TRY(fh_check_rank(blockTables, 2, 2));
    int64_t count = blockTables->view.dims[0];
    FH_TRY(fh_check_index_dtype(call, seqLens));
    FH_TRY(fh_check_shape(seqLens, 1, (int64_t[]){count + isSeqLensCumsum}));
    FH_TRY(fh_check_dtype(call, seqOffsetOptional, FH_I32 | FH_I64));
    FH_TRY(fh_check_shape(seqOffsetOptional, 1, &count));
    if (keyRef->view.dims[0] == 0)
        return 0;
    if (blockTables->view.count == 0)
        return FH_REFUSE("blockTables is empty, though keyRef has rows");
    fh_value ends = fh_materialise(
                 call, isSeqLensCumsum ? fh_cast(call, fh_slice(call, seqLens, 0, 1, count), dtype)
                                       : fh_cumulative_sum(call, dtype, seqLens, 0)),
             lengths =
                 isSeqLensCumsum ? FH_OF(SUB, ends, fh_slice(call, seqLens, 0, 0, count)) : seqLens;
    shape = (struct fh_view){.rank = 1, .dims = {keyRef->view.dims[0]}};
    fh_value rows = fh_in_memory(call, fh_positions_along(call, &shape, 0)),
             is_used = fh_materialise(call, FH_OF(LT, rows, fh_slice(call, ends, 0, count - 1, 1))),
             slots = find_slots(call, blockTables, ends, lengths, seqOffsetOptional, rows,
                                keyCache->view.dims[1], is_used);
    const fh_value pairs[][2] = {{keyCache, keyRef}, {valueCache, valueRef}};
    for (int i = 0; i < 2; i++) {
        fh_value out = pairs[i][1], chosen = is_used;
        while (chosen->view.rank < out->view.rank && call->status == 0)
            chosen = fh_with_axis_at(call, chosen, 1);
        fh_store(call, out,
                 fh_map(call, FH_SELECT, out->view.dtype, chosen,
                        fh_take_rows(call, by_slot(call, pairs[i][0]), slots),
                        fh_integer(call, 0)));
    }
    return 0;
}
