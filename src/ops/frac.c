#include "aclnnop/aclnn_frac.h"
#include "ops/operator.h"

#define FRAC_SUPPORT .dtypes = FH_FLOATS | FH_INTEGERS, .missing_families = FH_ATLAS_INFERENCE

static const struct fh_operator frac = {"aclnnFrac", FRAC_SUPPORT};
static const struct fh_operator inplace_frac = {"aclnnInplaceFrac", .is_in_place = true,
                                                FRAC_SUPPORT};

static int plan_frac(struct fh_call *call)
{
    FH_TRY(fh_check_unary(call));
    if (fh_dtype_in(fh_plan_output(&call->plan)->dtype, FH_INTEGERS)) {
        call->plan.kernel = FH_KERNEL_FILL;
        call->plan.value = (union fh_value){.x64 = {0, 0}};
    } else {
        call->plan.formula = FH_FORMULA_FRAC;
    }
    return fh_end_call(call);
}

aclnnStatus aclnnFracGetWorkspaceSize(const aclTensor *input, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    struct fh_call call;
    FH_TRY(fh_begin_call(&call, __func__, &frac, FH_KERNEL_UNARY, workspaceSize, executor));
    FH_TRY(fh_add_tensor(&call, "out", FH_WRITE, out));
    FH_TRY(fh_add_tensor(&call, "input", FH_READ, input));
    return plan_frac(&call);
}

aclnnStatus aclnnFrac(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return fh_launch_executor(frac.name, workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnInplaceFracGetWorkspaceSize(aclTensor *inputRef, uint64_t *workspaceSize,
                                             aclOpExecutor **executor)
{
    struct fh_call call;
    FH_TRY(fh_begin_call(&call, __func__, &inplace_frac, FH_KERNEL_UNARY, workspaceSize, executor));
    FH_TRY(fh_add_tensor(&call, "inputRef", FH_READ | FH_WRITE, inputRef));
    return plan_frac(&call);
}

aclnnStatus aclnnInplaceFrac(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return fh_launch_executor(inplace_frac.name, workspace, workspaceSize, executor, stream);
}
