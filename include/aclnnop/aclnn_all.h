#ifndef FOOTHILL_ACLNN_ALL_H
#define FOOTHILL_ACLNN_ALL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAllGetWorkspaceSize(const aclTensor *self, const aclIntArray *dim,
                                                  bool keepdim, aclTensor *out,
                                                  uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAll(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
