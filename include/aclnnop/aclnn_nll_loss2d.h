#ifndef FOOTHILL_ACLNN_NLL_LOSS2D_H
#define FOOTHILL_ACLNN_NLL_LOSS2D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnNLLLoss2dGetWorkspaceSize(
    const aclTensor *self, const aclTensor *target, const aclTensor *weight, int64_t reduction,
    int64_t ignoreIndex, aclTensor *out, aclTensor *totalWeightOut, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNLLLoss2d(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
