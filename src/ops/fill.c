#include "ops/convert.h"
#include "ops/planners.h"

FH_HOT_PATH int fh_plan_fill(struct fh_call *call)
{
    const struct fh_given *value = &call->given[1];
    FH_TRY(fh_check_listed(call, call->out));
    FH_TRY(fh_check_dtype(call, value->name, value->scalar->dtype, FH_FULL, ""));
    struct fh_plan *step = fh_add_step(call, FH_KERNEL_FILL);
    fh_add_operand(step, call->out, FH_WRITE);
    step->value = fh_convert_fill_value(value->name, value->scalar, call->out->view.dtype);
    call->may_overlap_itself = true;
    return 0;
}
