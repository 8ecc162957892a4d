#ifndef FOOTHILL_ACLNN_ABS_H
#define FOOTHILL_ACLNN_ABS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAbsGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                  uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAbs(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
