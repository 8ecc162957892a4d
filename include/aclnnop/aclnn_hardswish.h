#ifndef FOOTHILL_ACLNN_HARDSWISH_H
#define FOOTHILL_ACLNN_HARDSWISH_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnHardswishGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnHardswish(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceHardswishGetWorkspaceSize(aclTensor *selfRef,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceHardswish(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
