#include "ops/operator.h"

#include "plan/overlap.h"
#include "runtime/config.h"

int fh_begin_call(struct fh_call *call, const char *name, const struct fh_operator *op,
                  enum fh_kernel kernel, uint64_t *workspace_bytes, aclOpExecutor **executor)
{
    const struct fh_config *config;
    FH_TRY(fh_enter(name));
    FH_TRY(fh_aclnn_require(workspace_bytes, "workspaceSize"));
    FH_TRY(fh_aclnn_require(executor, "executor"));
    if (fh_get_config(&config) != 0)
        return ACLNN_ERR_RUNTIME_ERROR;
    call->op = op;
    call->chip = config->chip;
    call->workspace_bytes = workspace_bytes;
    call->executor = executor;
    fh_plan_begin(&call->plan, op->name, kernel);
    return 0;
}

int fh_add_tensor(struct fh_call *call, const char *name, unsigned access, const aclTensor *handle)
{
    struct fh_tensor *tensor;
    FH_TRY(fh_find_tensor(handle, name, &tensor));
    call->handles[call->plan.operand_count] = handle;
    call->formats[call->plan.operand_count] = tensor->format;
    fh_plan_add(&call->plan, name, access, &tensor->view);
    return 0;
}

/* These only name the axes, so the strides say all there is to know. */
static bool is_plain(aclFormat format)
{
    return format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NHWC ||
           format == ACL_FORMAT_HWCN || format == ACL_FORMAT_NDHWC || format == ACL_FORMAT_NCDHW ||
           format == ACL_FORMAT_NC || format == ACL_FORMAT_NCL;
}

int fh_check_operands(const struct fh_call *call)
{
    if (call->op->missing_families & call->chip->family)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "%s does not have this operator; FOOTHILL_SOC selects another chip",
                       call->chip->name);
    for (int i = 0; i < call->plan.operand_count; i++) {
        const struct fh_operand *operand = &call->plan.operands[i];
        if (operand->view.rank > FH_MAX_RANK)
            return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "%s has rank %d; the limit is %d",
                           operand->name, operand->view.rank, FH_MAX_RANK);
        if (!is_plain(call->formats[i]))
            return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                           "%s has format %d; it must be ACL_FORMAT_ND, or NCHW, NHWC, HWCN, "
                           "NDHWC, NCDHW, NC or NCL",
                           operand->name, (int)call->formats[i]);
    }
    return 0;
}

int fh_check_dtype(const struct fh_call *call, const char *name, aclDataType dtype,
                   fh_dtype_set allowed, const char *condition)
{
    if (!(call->chip->family & (FH_ATLAS_A2 | FH_ATLAS_A3)))
        allowed &= ~FH_DTYPE(ACL_BF16);
    if (fh_dtype_in(dtype, allowed))
        return 0;
    return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "%s has dtype %s; on %s it must be one of %s%s", name,
                   fh_dtype_text(dtype).chars, call->chip->name, fh_dtype_set_text(allowed).chars,
                   condition);
}

int fh_check_same_dtype(const struct fh_operand *operand, const struct fh_operand *model)
{
    if (operand->view.dtype == model->view.dtype)
        return 0;
    return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "%s has dtype %s; it must have that of %s, %s",
                   operand->name, fh_dtype_text(operand->view.dtype).chars, model->name,
                   fh_dtype_text(model->view.dtype).chars);
}

static int check_same_shape(const struct fh_operand *operand, const struct fh_operand *model)
{
    const struct fh_view *a = &operand->view;
    const struct fh_view *b = &model->view;
    if (a->rank == b->rank && memcmp(a->dims, b->dims, a->rank * sizeof a->dims[0]) == 0)
        return 0;
    return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "%s has shape %s; it must have that of %s, %s",
                   operand->name, fh_list_text(a->dims, a->rank).chars, model->name,
                   fh_list_text(b->dims, b->rank).chars);
}

int fh_check_distinct_elements(const struct fh_operand *output)
{
    enum fh_overlap overlap = fh_view_overlaps_itself(&output->view);
    if (overlap == FH_DISJOINT)
        return 0;
    return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                   "%s (%s) %s; each element of an output needs an address of its own",
                   output->name, fh_view_text(&output->view).chars,
                   overlap == FH_OVERLAPPING
                       ? "overlaps itself"
                       : "is too tangled to show that it does not overlap itself");
}

int fh_check_unary(const struct fh_call *call)
{
    const struct fh_operand *output = &call->plan.operands[0];
    const struct fh_operand *input = &call->plan.operands[call->plan.operand_count - 1];
    FH_TRY(fh_check_operands(call));
    FH_TRY(fh_check_dtype(call, input->name, input->view.dtype, call->op->dtypes, ""));
    FH_TRY(fh_check_same_dtype(output, input));
    FH_TRY(check_same_shape(output, input));
    return fh_check_distinct_elements(output);
}

int fh_end_call(struct fh_call *call)
{
    return fh_create_executor(&call->plan, call->handles, call->op->is_in_place,
                              call->workspace_bytes, call->executor);
}
