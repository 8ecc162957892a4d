#ifndef FOOTHILL_ACLNN_SILU_H
#define FOOTHILL_ACLNN_SILU_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSiluGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSilu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
