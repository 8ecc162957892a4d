/* What the losses share. */
#pragma once

#include "ops/core/expressions.h"

/* As `reduction` numbers them. */
enum { FH_UNREDUCED_LOSS, FH_MEAN_LOSS, FH_SUMMED_LOSS };

static inline int fh_check_loss_reduction(int64_t reduction)
{
    return fh_check_choice("reduction", reduction, 0, 2, "0 (none), 1 (mean) or 2 (sum)");
}

/* Checks that a reduced loss has the shape [] or [1]. */
static inline int fh_check_single(fh_value value)
{
    return fh_check_shape(value, value->view.rank == 1 && value->view.count == 1, (int64_t[]){1});
}

static inline void fh_store_loss(struct fh_call *call, fh_value out, fh_value losses,
                                 int64_t reduction)
{
    if (reduction == FH_UNREDUCED_LOSS) {
        fh_store(call, out, losses);
        return;
    }
    fh_store(call, fh_with_rank(call, out, losses->view.rank),
             fh_reduce(call, reduction == FH_MEAN_LOSS ? FH_MEAN : FH_SUM, losses->view.dtype,
                       losses, ~0U));
}
