#include "aclnnop/aclnn_put.h"
#include "ops/operator.h"

static const struct fh_operator put = {"aclnnInplacePut", .is_in_place = true, .dtypes = FH_FULL};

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

static int check_put(const struct fh_call *call, bool accumulate)
{
    const struct fh_operand *target = &call->plan.operands[FH_PUT_TARGET];
    const struct fh_operand *source = &call->plan.operands[FH_PUT_SOURCE];
    const struct fh_view *index = &call->plan.operands[FH_PUT_INDEX].view;
    FH_TRY(fh_check_operands(call));
    if (accumulate)
        FH_TRY(fh_check_dtype(call, "selfRef", target->view.dtype, put.dtypes & ~FH_DTYPE(ACL_BF16),
                              " when accumulate is true"));
    else
        FH_TRY(fh_check_dtype(call, "selfRef", target->view.dtype, put.dtypes, ""));
    FH_TRY(
        fh_check_dtype(call, "index", index->dtype, FH_DTYPE(ACL_INT32) | FH_DTYPE(ACL_INT64), ""));
    FH_TRY(fh_check_same_dtype(source, target));
    if (source->view.count != index->count)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "source has %" PRId64 " elements; it must have as many as index, %" PRId64,
                       source->view.count, index->count);
    if (target->view.count == 0 && index->count > 0)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "index has %" PRId64 " elements; it must be empty, since selfRef is",
                       index->count);
    return fh_check_distinct_elements(target);
}

aclnnStatus aclnnInplacePutGetWorkspaceSize(aclTensor *selfRef, const aclTensor *index,
                                            const aclTensor *source, bool accumulate,
                                            uint64_t *workspaceSize, aclOpExecutor **executor)
{
    struct fh_call call;
    FH_TRY(fh_begin_call(&call, __func__, &put, FH_KERNEL_PUT, workspaceSize, executor));
    FH_TRY(fh_add_tensor(&call, "selfRef", FH_INDEXED | FH_WRITE | (accumulate ? FH_READ : 0),
                         selfRef));
    FH_TRY(fh_add_tensor(&call, "index", FH_READ, index));
    FH_TRY(fh_add_tensor(&call, "source", FH_READ, source));
    FH_TRY(check_put(&call, accumulate));
    call.plan.update = update_for(fh_plan_output(&call.plan), accumulate);
    return fh_end_call(&call);
}

aclnnStatus aclnnInplacePut(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return fh_launch_executor(put.name, workspace, workspaceSize, executor, stream);
}
