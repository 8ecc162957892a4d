#ifndef FOOTHILL_ACLNN_MIN_H
#define FOOTHILL_ACLNN_MIN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMinGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                  uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMin(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
