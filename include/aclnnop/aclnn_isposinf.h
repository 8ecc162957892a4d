#ifndef FOOTHILL_ACLNN_ISPOSINF_H
#define FOOTHILL_ACLNN_ISPOSINF_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIsPosInfGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIsPosInf(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
