#ifndef FOOTHILL_ACLNN_SMOOTH_L1_LOSS_H
#define FOOTHILL_ACLNN_SMOOTH_L1_LOSS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSmoothL1LossGetWorkspaceSize(const aclTensor *self,
                                                           const aclTensor *target,
                                                           int64_t reduction, float beta,
                                                           aclTensor *out, uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSmoothL1Loss(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

#endif
