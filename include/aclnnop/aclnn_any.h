#ifndef FOOTHILL_ACLNN_ANY_H
#define FOOTHILL_ACLNN_ANY_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAnyGetWorkspaceSize(const aclTensor *self, const aclIntArray *dim,
                                                  bool keepdim, aclTensor *out,
                                                  uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAny(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
