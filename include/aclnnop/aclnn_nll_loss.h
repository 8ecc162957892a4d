#ifndef FOOTHILL_ACLNN_NLL_LOSS_H
#define FOOTHILL_ACLNN_NLL_LOSS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnNLLLossGetWorkspaceSize(
    const aclTensor *self, const aclTensor *target, const aclTensor *weight, int64_t reduction,
    int64_t ignoreIndex, aclTensor *out, aclTensor *totalWeightOut, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNLLLoss(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
