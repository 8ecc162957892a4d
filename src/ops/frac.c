#include "ops/planners.h"

FH_HOT_PATH int fh_plan_frac(struct fh_call *call)
{
    const struct fh_operand *input = call->given[0].tensor;
    FH_TRY(fh_check_kept_dtype(call));
    FH_TRY(fh_check_same_shape(call->out, input));

    bool is_zero = fh_dtype_in(input->view.dtype, FH_INT);
    struct fh_plan *step = fh_add_step(call, is_zero ? FH_STEP_FILL : FH_STEP_FRAC);
    step->value = (union fh_element){.x64 = {0, 0}};
    fh_add_operand(step, call->out, call->out->access);
    if (input != call->out)
        fh_add_operand(step, input, FH_READ | FH_MAY_BE_OUTPUT);
    return 0;
}
