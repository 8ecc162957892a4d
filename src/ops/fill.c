#include "aclnnop/aclnn_fill_scalar.h"
#include "ops/convert.h"
#include "ops/operator.h"

static const struct fh_operator fill = {"aclnnInplaceFillScalar", .is_in_place = true,
                                        .dtypes = FH_FULL};

aclnnStatus aclnnInplaceFillScalarGetWorkspaceSize(aclTensor *selfRef, const aclScalar *value,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor)
{
    struct fh_call call;
    struct fh_scalar *scalar;
    FH_TRY(fh_begin_call(&call, __func__, &fill, FH_KERNEL_FILL, workspaceSize, executor));
    FH_TRY(fh_add_tensor(&call, "selfRef", FH_WRITE, selfRef));
    FH_TRY(fh_find_scalar(value, "value", &scalar));
    aclDataType dtype = fh_plan_output(&call.plan)->dtype;

    FH_TRY(fh_check_operands(&call));
    FH_TRY(fh_check_dtype(&call, "selfRef", dtype, fill.dtypes, ""));
    FH_TRY(fh_check_dtype(&call, "value", scalar->dtype, fill.dtypes, ""));

    call.plan.value = fh_convert_scalar(scalar, dtype);
    return fh_end_call(&call);
}

aclnnStatus aclnnInplaceFillScalar(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream)
{
    return fh_launch_executor(fill.name, workspace, workspaceSize, executor, stream);
}
