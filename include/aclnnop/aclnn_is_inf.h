#ifndef FOOTHILL_ACLNN_IS_INF_H
#define FOOTHILL_ACLNN_IS_INF_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIsInfGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                    uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIsInf(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
