/* Which elements the indices of a plan select. */
#pragma once

#include "plan/plan.h"

/* Calls `visit` with byte offsets in the indexed operand, for a plan whose indices are in host
 * memory. False if one is out of range, or as soon as `visit` returns that. */
bool fh_visit_selected(const struct fh_plan *plan,
                       bool (*visit)(void *data, int64_t offset, int64_t bytes), void *data);

static inline bool fh_is_index(const struct fh_plan *plan, int operand)
{
    return plan->kernel == FH_KERNEL_PUT && operand == FH_PUT_INDEX;
}
