#ifndef FOOTHILL_ACLNN_MISH_H
#define FOOTHILL_ACLNN_MISH_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMishGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMish(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceMishGetWorkspaceSize(aclTensor *selfRef,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceMish(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
