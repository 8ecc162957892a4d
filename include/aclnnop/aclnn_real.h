#ifndef FOOTHILL_ACLNN_REAL_H
#define FOOTHILL_ACLNN_REAL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRealGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnReal(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
