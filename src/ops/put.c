#include "ops/planners.h"

static enum fh_update update_for(const struct fh_view *target, bool accumulate)
{
    int width_rank = __builtin_ctz((unsigned)target->width);
    if (!accumulate)
        return FH_STORE_X8 + width_rank;
    switch (target->dtype) {
    case ACL_BOOL:
        return FH_ADD_BOOL;
    case ACL_FLOAT16:
        return FH_ADD_F16;
    case ACL_FLOAT:
        return FH_ADD_F32;
    case ACL_DOUBLE:
        return FH_ADD_F64;
    case ACL_COMPLEX64:
        return FH_ADD_C64;
    case ACL_COMPLEX128:
        return FH_ADD_C128;
    default:
        return FH_ADD_X8 + width_rank;
    }
}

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

    struct fh_plan *step = fh_add_step(call, FH_KERNEL_PUT);
    fh_add_operand(step, target, FH_INDEXED | FH_WRITE | (accumulate ? FH_READ : 0));
    fh_add_operand(step, index, FH_READ);
    fh_add_operand(step, source, FH_READ);
    step->update = update_for(&target->view, accumulate);
    return 0;
}
