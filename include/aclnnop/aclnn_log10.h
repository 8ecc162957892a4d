#ifndef FOOTHILL_ACLNN_LOG10_H
#define FOOTHILL_ACLNN_LOG10_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLog10GetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                    uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLog10(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceLog10GetWorkspaceSize(aclTensor *selfRef,
                                                           uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceLog10(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

#endif
