#ifndef FOOTHILL_ACLNN_ISNEGINF_H
#define FOOTHILL_ACLNN_ISNEGINF_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIsNegInfGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIsNegInf(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
