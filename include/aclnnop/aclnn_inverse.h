#ifndef FOOTHILL_ACLNN_INVERSE_H
#define FOOTHILL_ACLNN_INVERSE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnInverseGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInverse(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
