#ifndef FOOTHILL_ACLNN_LOGICAL_OR_H
#define FOOTHILL_ACLNN_LOGICAL_OR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLogicalOrGetWorkspaceSize(const aclTensor *self,
                                                        const aclTensor *other, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogicalOr(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceLogicalOrGetWorkspaceSize(aclTensor *selfRef,
                                                               const aclTensor *other,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceLogicalOr(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
