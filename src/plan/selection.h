/* Which elements the indices of a step select. */
#pragma once

#include "plan/indexing.h"
#include "plan/step.h"

static inline bool fh_is_index(const struct fh_step *step, int operand)
{
    return operand >= FH_FIRST_INDEX && operand < FH_FIRST_INDEX + step->selection.index_count;
}

/* The indices of a gather or a scatter, ready for a kernel. */
struct fh_selector {
    int count;
    struct fh_selector_index {
        struct fh_index_rule rule;
        int operand;
        int64_t stride_bytes;
    } indices[FH_MAX_RANK];
    bool is_flat; /* one index that counts through `flat`, which has several axes */
    struct fh_indexing flat;
};

FH_SHARED void fh_prepare_selector(struct fh_selector *selector, const struct fh_step *step);

FH_ELEMENT bool fh_obeys(const struct fh_index_rule *rule, int64_t index)
{
    return fh_index_is_valid(index, rule->bound) && (index >= 0 || rule->allows_negative);
}

/* Far enough below 0 that any sum of offsets with it is too. */
#define FH_NO_OFFSET (INT64_MIN / 16)

/* What a valid index adds to the offset in the indexed operand. */
FH_ELEMENT int64_t fh_selected_offset(const struct fh_selector *selector, int which, int64_t index)
{
    const struct fh_index_rule *rule = &selector->indices[which].rule;
    if (selector->is_flat)
        return fh_offset_of(&selector->flat, index);
    return rule->is_list && index < 0
               ? FH_NO_OFFSET
               : fh_wrap_index(index, rule->bound) * selector->indices[which].stride_bytes;
}

/* Whether a gather's or a scatter's innermost axis is a row that no index changes along. */
static inline bool fh_selects_rows(const struct fh_step *step)
{
    bool has_rows = step->layouts->dims[0] > 1;
    for (int i = 0; i < step->selection.index_count; i++)
        has_rows = has_rows && step->layouts->stride_bytes[FH_FIRST_INDEX + i][0] == 0;
    return has_rows;
}

/* Whether a scatter adds into FLOAT16 or BF16. Rounded at each step, such a sum would soon stop
 * growing, so it is kept in FLOAT and rounded once. The values may then be FLOAT too. */
static inline bool fh_sums_in_float(const struct fh_step *step)
{
    return step->kind == FH_STEP_SCATTER && !fh_is_flat_scatter(step) &&
           (step->selection.update == FH_ADD_F16 || step->selection.update == FH_ADD_BF16);
}

/* The bits of a FLOAT sum that has not begun: a signalling NaN, which no addition gives. */
#define FH_NO_SUM UINT32_C(0x7f800001)

/* Plans the copy that a scatter starts with. NULL if it needs none. */
FH_SHARED struct fh_step *fh_plan_initial_copy(const struct fh_step *scatter,
                                               struct fh_step_storage *storage);

/* Calls `visit` with byte offsets in the indexed operand, for a step whose indices are in host
 * memory. False if one is out of range, or as soon as `visit` returns that. */
bool fh_visit_selected(const struct fh_step *step,
                       bool (*visit)(void *data, int64_t offset, int64_t bytes), void *data);
