#ifndef FOOTHILL_ACLNN_UNIQUE_CONSECUTIVE_H
#define FOOTHILL_ACLNN_UNIQUE_CONSECUTIVE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUniqueConsecutiveGetWorkspaceSize(
    const aclTensor *self, bool returnInverse, bool returnCounts, int64_t dim, aclTensor *valueOut,
    aclTensor *inverseOut, aclTensor *countsOut, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUniqueConsecutive(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
