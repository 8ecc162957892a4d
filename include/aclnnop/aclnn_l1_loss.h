#ifndef FOOTHILL_ACLNN_L1_LOSS_H
#define FOOTHILL_ACLNN_L1_LOSS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnL1LossGetWorkspaceSize(const aclTensor *self, const aclTensor *target,
                                                     int64_t reduction, aclTensor *out,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnL1Loss(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
