#ifndef FOOTHILL_ACLNN_MSE_LOSS_H
#define FOOTHILL_ACLNN_MSE_LOSS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMseLossGetWorkspaceSize(const aclTensor *self,
                                                      const aclTensor *target, int64_t reduction,
                                                      aclTensor *out, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMseLoss(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
