#include "ops/planners.h"
#include "ops/selections.h"

FH_HOT_PATH int fh_plan_put(struct fh_call *call)
{
    const struct fh_operand *target = call->out, *index = call->given[1].tensor,
                            *source = call->given[2].tensor;
    bool accumulate = call->given[3].number.integer;
    if (accumulate)
        FH_TRY(fh_check_dtype(call, target->name, target->view.dtype, call->op->dtypes & ~FH_BF16,
                              " when accumulate is true"));
    else
        FH_TRY(fh_check_listed(call, target));
    FH_TRY(fh_check_index_dtype(call, index));
    FH_TRY(fh_check_same_dtype(source, target));
    if (source->view.count != index->view.count)
        return FH_REFUSE("source has %" PRId64 " elements; it must have as many as index, %" PRId64,
                         source->view.count, index->view.count);
    if (target->view.count == 0 && index->view.count > 0)
        return FH_REFUSE("index has %" PRId64 " elements; it must be empty, since selfRef is",
                         index->view.count);

    struct fh_plan *step = fh_add_step(call, FH_STEP_PUT);
    fh_add_operand(step, target, FH_INDEXED | FH_WRITE | (accumulate ? FH_READ : 0));
    fh_add_operand(step, index, FH_READ);
    fh_add_operand(step, source, FH_READ);
    step->update = fh_update_for(&target->view, accumulate ? FH_ADDS : FH_REPLACES);
    return 0;
}
