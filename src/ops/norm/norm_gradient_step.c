#include "ops/norm/norm_gradient_step.h"

#include "ops/core/reshape.h"

void fh_store_norm_gradients(struct fh_call *call, enum fh_norm_gradient norm, unsigned axes,
                             struct fh_list gradients, struct fh_list inputs,
                             fh_decomposition decompose)
{
    fh_value dense[FH_NORM_RSTD + 1];
    for (int i = 0; i <= FH_NORM_RSTD; i++) {
        bool is_written = i < gradients.size;
        fh_value value = is_written ? gradients.items[i] : inputs.items[i - gradients.size];
        if (!value || fh_is_dense(&value->view))
            dense[i] = value;
        else if (is_written)
            dense[i] = fh_temporary(call, value->view.dtype, value->view.rank, value->view.dims);
        else
            dense[i] = fh_dense_copy(call, value, value->view.dtype);
    }
    struct fh_step *step = fh_begin_step(call, FH_STEP_NORM_GRADIENT);
    step->norm_gradient = norm;
    step->axes = axes & ((1U << inputs.items[0]->view.rank) - 1);
    for (int i = 0; i <= FH_NORM_RSTD; i++)
        fh_add_operands(step, FH_VALUES(dense[i]), i < gradients.size ? FH_WRITE : FH_READ);
    fh_end_coarse_step(call, step, decompose);
    for (int i = 0; i < gradients.size; i++)
        if (dense[i] != gradients.items[i])
            fh_store(call, gradients.items[i], dense[i]);
}
