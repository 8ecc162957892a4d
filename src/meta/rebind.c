/* Giving an executor's tensors new addresses. Layouts hold none, so they stay as they are. */
#include "base/error.h"
#include "meta/executor.h"
#include "runtime/launch.h"

enum { INPUTS = 1, OUTPUTS = 2 };

/* Lists the operands that an index counts through, and returns how many there are. */
static size_t list_slots(const struct fh_executor *executor, int which, int *slots)
{
    size_t count = 0;
    for (int i = executor->is_in_place ? 0 : 1;
         (which & INPUTS) && i < executor->plan.operand_count; i++)
        slots[count++] = i;
    if (which & OUTPUTS)
        slots[count++] = 0;
    return count;
}

static int rebind(struct fh_executor *executor, int which, size_t index, const aclTensor *tensor,
                  void *address)
{
    int slots[FH_MAX_OPERANDS + 1];
    size_t count = list_slots(executor, which, slots);
    FH_TRY(fh_require_as(ACLNN_ERR_INNER_NULLPTR, tensor, "tensor"));
    if (index >= count)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "index is %zu; for %s it must be below %zu", index,
                       executor->plan.call, count);

    /* How a card counts an in-place tensor is not documented, so the tensor outranks the index. */
    int operand = slots[index];
    for (size_t i = 0; i < count && executor->tensors[operand] != tensor; i++)
        if (executor->tensors[slots[i]] == tensor)
            operand = slots[i];
    executor->plan.operands[operand].view.storage = address;
    return fh_measure_workspace(&executor->plan, &executor->needed_bytes);
}

static int set_address(const char *call, aclOpExecutor *handle, int which, size_t index,
                       const aclTensor *tensor, void *address)
{
    struct fh_executor *executor;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_claim_executor(handle, ACLNN_ERR_INNER_NULLPTR, &executor));
    int status = rebind(executor, which, index, tensor, address);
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

/* No operator takes a tensor list, so every position is out of range. */
static int refuse_list(const char *call, aclOpExecutor *handle, size_t position, size_t member,
                       const aclTensorList *list, void *address)
{
    (void)address;
    struct fh_executor *executor;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_require_as(ACLNN_ERR_INNER_NULLPTR, list, "tensors"));
    FH_TRY(fh_claim_executor(handle, ACLNN_ERR_INNER_NULLPTR, &executor));
    const char *name = executor->plan.call;
    fh_end_claim(executor, false);
    return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                   "irIndex is %zu and relativeIndex %zu, but %s takes no tensor list", position,
                   member, name);
}

aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor *executor, size_t irIndex,
                                         size_t relativeIndex, aclTensorList *tensors, void *addr)
{
    return refuse_list(__func__, executor, irIndex, relativeIndex, tensors, addr);
}

aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor *executor, size_t irIndex,
                                          size_t relativeIndex, aclTensorList *tensors, void *addr)
{
    return refuse_list(__func__, executor, irIndex, relativeIndex, tensors, addr);
}

aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor *executor, size_t irIndex, size_t relativeIndex,
                                    aclTensorList *tensors, void *addr)
{
    return refuse_list(__func__, executor, irIndex, relativeIndex, tensors, addr);
}
