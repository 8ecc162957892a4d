#ifndef FOOTHILL_ACLNN_ASINH_H
#define FOOTHILL_ACLNN_ASINH_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAsinhGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                    uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAsinh(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceAsinhGetWorkspaceSize(aclTensor *selfRef,
                                                           uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceAsinh(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

#endif
