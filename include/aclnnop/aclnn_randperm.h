#ifndef FOOTHILL_ACLNN_RANDPERM_H
#define FOOTHILL_ACLNN_RANDPERM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRandpermGetWorkspaceSize(int64_t n, int64_t seed, int64_t offset,
                                                       aclTensor *out, uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRandperm(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
