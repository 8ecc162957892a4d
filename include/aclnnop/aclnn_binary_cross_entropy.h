#ifndef FOOTHILL_ACLNN_BINARY_CROSS_ENTROPY_H
#define FOOTHILL_ACLNN_BINARY_CROSS_ENTROPY_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnBinaryCrossEntropyGetWorkspaceSize(
    const aclTensor *self, const aclTensor *target, const aclTensor *weightOptional,
    int64_t reduction, aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBinaryCrossEntropy(void *workspace, uint64_t workspaceSize,
                                                 aclOpExecutor *executor, aclrtStream stream);

#endif
