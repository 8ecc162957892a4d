#ifndef FOOTHILL_ACLNN_BITWISE_NOT_H
#define FOOTHILL_ACLNN_BITWISE_NOT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnBitwiseNotGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBitwiseNot(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
