#include "ops/core/declare.h"
#include "ops/core/expressions.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"
#include "ops/core/sort_step.h"

static const aclDataType dtype = ACL_FLOAT;

static fh_value hidden(struct fh_call *call, fh_value is_hidden, fh_value logits)
{
    return fh_materialise(call, FH_OF(SELECT, is_hidden, FH_NUMBER(-INFINITY), logits));
}

/* A sampler's filter. Logits below the k-th largest become -inf, and then so do the least ones
 * whose probabilities add up to at most 1 - p. The greatest always stays. */
FH_OPERATOR(aclnnApplyTopKTopP, ("aclnn_apply_top_k_top_p.h", FH_FLT), FH_IN(logits),
            FH_OPTIONAL_IN(pOptional), FH_OPTIONAL_IN(kOptional), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, logits, out));
    FH_TRY(fh_check_rank(logits, 2, 2));
    FH_TRY(fh_check_same_shape(out, logits));
    FH_TRY(fh_check_listed(call, pOptional));
    FH_TRY(fh_check_shape(pOptional, 1, logits->view.dims));
    FH_TRY(fh_check_dtype(call, kOptional, FH_I32 | FH_I64));
    FH_TRY(fh_check_shape(kOptional, 1, logits->view.dims));
    if (!pOptional && !kOptional)
        return FH_REFUSE("pOptional and kOptional are both NULL; one is needed");
    if (logits->view.count == 0)
        return 0;
    int64_t size = logits->view.dims[1];
    struct fh_sorted sorted = fh_sort(call, logits, 1, false, size);
    fh_value values = sorted.values;
    if (kOptional) {
        fh_value k = fh_map(call, FH_CLAMP, ACL_INT64, fh_with_axis_at(call, kOptional, 1),
                            fh_integer(call, 1), fh_integer(call, size)),
                 least = fh_take_along(call, values, 1,
                                       fh_map(call, FH_SUB, ACL_INT64, fh_integer(call, size), k));
        values = pOptional ? values : logits;
        values = hidden(call, FH_OF(LT, values, least), values);
    }
    if (!pOptional) {
        fh_store(call, out, values);
        return 0;
    }
    fh_value probabilities = fh_normalise(call, FH_SOFTMAX, fh_cast(call, values, dtype), 1U << 1,
                                          0, (struct fh_norm_operands){0}),
             is_small = FH_OF(LE, fh_cumulative_sum(call, dtype, probabilities, 1),
                              FH_OF(SUB, FH_NUMBER(1), fh_with_axis_at(call, pOptional, 1))),
             is_lesser = fh_map(call, FH_LT, ACL_INT64, fh_positions_along(call, &logits->view, 1),
                                fh_integer(call, size - 1));
    values = hidden(call, fh_map(call, FH_BITWISE_AND, ACL_BOOL, is_small, is_lesser), values);
    fh_store_along(call, out, FH_NUMBER(0), 1, sorted.positions, FH_REPLACES,
                   fh_cast(call, values, out->view.dtype));
    return 0;
}
