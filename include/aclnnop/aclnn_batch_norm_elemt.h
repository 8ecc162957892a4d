#ifndef FOOTHILL_ACLNN_BATCH_NORM_ELEMT_H
#define FOOTHILL_ACLNN_BATCH_NORM_ELEMT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnBatchNormElemtGetWorkspaceSize(
    const aclTensor *input, const aclTensor *weight, const aclTensor *bias, const aclTensor *mean,
    const aclTensor *invstd, double eps, aclTensor *output, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBatchNormElemt(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

#endif
