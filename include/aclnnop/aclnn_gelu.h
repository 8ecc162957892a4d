#ifndef FOOTHILL_ACLNN_GELU_H
#define FOOTHILL_ACLNN_GELU_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnGeluGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnGelu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
