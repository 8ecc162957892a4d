#ifndef FOOTHILL_ACLNN_SINC_H
#define FOOTHILL_ACLNN_SINC_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSincGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSinc(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceSincGetWorkspaceSize(aclTensor *selfRef,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceSinc(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
