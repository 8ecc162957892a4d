#ifndef FOOTHILL_ACLNN_UNIQUE_H
#define FOOTHILL_ACLNN_UNIQUE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUniqueGetWorkspaceSize(const aclTensor *self, bool sorted,
                                                     bool returnInverse, aclTensor *valueOut,
                                                     aclTensor *inverseOut, uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUnique(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
