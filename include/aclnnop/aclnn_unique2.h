#ifndef FOOTHILL_ACLNN_UNIQUE2_H
#define FOOTHILL_ACLNN_UNIQUE2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUnique2GetWorkspaceSize(const aclTensor *self, bool sorted,
                                                      bool returnInverse, bool returnCounts,
                                                      aclTensor *valueOut, aclTensor *inverseOut,
                                                      aclTensor *countsOut, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUnique2(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
