/* Giving an executor's tensors new addresses. Layouts hold none, so they stay as they are. */
#include "base/error.h"
#include "check/check.h"
#include "meta/descriptors.h"
#include "meta/executor.h"

enum { INPUTS = FH_READ, OUTPUTS = FH_WRITE };

/* An index counts through the inputs, and then through the outputs. */
static int find_tensor(const struct fh_plan *plan, unsigned which, size_t index,
                       const aclTensor *tensor, int *found)
{
    size_t count = 0;
    int by_index = -1, by_handle = -1;
    for (unsigned role = INPUTS; role <= OUTPUTS; role *= 2)
        for (int i = 0; i < plan->argument_count; i++)
            if (plan->arguments[i].access & role & which) {
                by_index = count++ == index ? i : by_index;
                by_handle = by_handle < 0 && plan->arguments[i].handle == tensor ? i : by_handle;
            }
    if (by_index < 0)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "index is %zu; for %s it must be below %zu", index,
                       plan->call, count);
    /* How a card numbers an in-place tensor is not documented, so the handle wins over the
     * index. */
    *found = by_handle < 0 || plan->arguments[by_index].handle == tensor ? by_index : by_handle;
    if (!plan->arguments[*found].handle)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "index %zu is %s, which was NULL in the first phase", index,
                       plan->arguments[*found].name);
    return 0;
}

/* A position counts parameters in the same order. */
static int find_member(const struct fh_plan *plan, unsigned which, size_t position, size_t member,
                       int *found)
{
    size_t size = 0, parameters = 0;
    for (unsigned role = INPUTS; role <= OUTPUTS; role *= 2)
        for (int i = 0; i < plan->argument_count; i++) {
            const struct fh_argument *argument = &plan->arguments[i];
            if (!(argument->access & role & which))
                continue;
            parameters += i == 0 || argument->parameter != argument[-1].parameter;
            if (argument->is_member && parameters - 1 == position && size++ == member) {
                *found = i;
                return 0;
            }
        }
    if (size == 0)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "irIndex is %zu, and %s has no tensor list there",
                       position, plan->call);
    return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "relativeIndex is %zu; it must be below %zu", member,
                   size);
}

static void rebind(struct fh_executor *executor, int argument, void *address)
{
    struct fh_plan *plan = &executor->plan;
    plan->arguments[argument].view->storage = address;
    for (struct fh_step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        for (int i = 0; i < step->operand_count; i++)
            if (step->operands[i].source == argument)
                step->operands[i].view.storage = address;
    executor->was_rebound = true;
}

/* The handle is only compared here, but a card would read it. */
static void expect_live(struct fh_pool *pool, const void *handle)
{
    if (fh_is_checking && !fh_pool_find(pool, handle))
        fh_check_mistake(FH_DESTROYED_HANDLE, handle,
                         "The descriptor that gets a new address was destroyed.");
}

static int set_address(const char *call, aclOpExecutor *handle, unsigned which, size_t index,
                       const aclTensor *tensor, void *address)
{
    struct fh_executor *executor;
    int argument;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_require_as(ACLNN_ERR_INNER_NULLPTR, tensor, "tensor"));
    expect_live(&fh_tensors, tensor);
    FH_TRY(fh_claim_executor(handle, ACLNN_ERR_INNER_NULLPTR, &executor));
    int status = find_tensor(&executor->plan, which, index, tensor, &argument);
    if (status == 0)
        rebind(executor, argument, address);
    fh_end_claim(executor, false);
    return status;
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor,
                                  void *addr)
{
    return set_address(__func__, executor, INPUTS, index, tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor,
                                   void *addr)
{
    return set_address(__func__, executor, OUTPUTS, index, tensor, addr);
}

aclnnStatus aclSetTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor, void *addr)
{
    return set_address(__func__, executor, INPUTS | OUTPUTS, index, tensor, addr);
}

static int set_member_address(const char *call, aclOpExecutor *handle, unsigned which,
                              size_t position, size_t member, const aclTensorList *list,
                              void *address)
{
    struct fh_executor *executor;
    int argument;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_require_as(ACLNN_ERR_INNER_NULLPTR, list, "tensors"));
    expect_live(&fh_tensor_lists, list);
    FH_TRY(fh_claim_executor(handle, ACLNN_ERR_INNER_NULLPTR, &executor));
    int status = find_member(&executor->plan, which, position, member, &argument);
    if (status == 0)
        rebind(executor, argument, address);
    fh_end_claim(executor, false);
    return status;
}

aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor *executor, size_t irIndex,
                                         size_t relativeIndex, aclTensorList *tensors, void *addr)
{
    return set_member_address(__func__, executor, INPUTS, irIndex, relativeIndex, tensors, addr);
}

aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor *executor, size_t irIndex,
                                          size_t relativeIndex, aclTensorList *tensors, void *addr)
{
    return set_member_address(__func__, executor, OUTPUTS, irIndex, relativeIndex, tensors, addr);
}

aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor *executor, size_t irIndex, size_t relativeIndex,
                                    aclTensorList *tensors, void *addr)
{
    return set_member_address(__func__, executor, INPUTS | OUTPUTS, irIndex, relativeIndex, tensors,
                              addr);
}
