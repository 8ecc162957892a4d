#ifndef FOOTHILL_ACLNN_UNIQUE_DIM_H
#define FOOTHILL_ACLNN_UNIQUE_DIM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUniqueDimGetWorkspaceSize(
    const aclTensor *self, bool sorted, bool returnInverse, int64_t dim, aclTensor *valueOut,
    aclTensor *inverseOut, aclTensor *countsOut, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUniqueDim(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
