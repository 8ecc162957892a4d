/* The builder of a norm's gradients. See plan/norm_gradient.h, which orders the two lists. */
#pragma once

#include "ops/core/builders.h"

static inline void fh_store_norm_gradients(struct fh_call *call, enum fh_norm_gradient norm,
                                           unsigned axes, struct fh_list gradients,
                                           struct fh_list inputs, fh_decomposition decompose)
{
    struct fh_step *step = fh_begin_step(call, FH_STEP_NORM_GRADIENT);
    step->norm_gradient = norm;
    step->axes = axes & ((1U << inputs.items[0]->view.rank) - 1);
    fh_add_operands(step, gradients, FH_WRITE);
    fh_add_operands(step, inputs, FH_READ);
    fh_end_coarse_step(call, step, decompose);
}
