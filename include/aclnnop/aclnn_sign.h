#ifndef FOOTHILL_ACLNN_SIGN_H
#define FOOTHILL_ACLNN_SIGN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSignGetWorkspaceSize(const aclTensor *self, aclTensor *result,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSign(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
