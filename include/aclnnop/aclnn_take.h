#ifndef FOOTHILL_ACLNN_TAKE_H
#define FOOTHILL_ACLNN_TAKE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnTakeGetWorkspaceSize(const aclTensor *self, const aclTensor *index,
                                                   aclTensor *out, uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnTake(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
