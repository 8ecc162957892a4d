#ifndef FOOTHILL_ACLNN_CELU_H
#define FOOTHILL_ACLNN_CELU_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnCeluGetWorkspaceSize(const aclTensor *self, const aclScalar *alpha,
                                                   aclTensor *out, uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnCelu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceCeluGetWorkspaceSize(aclTensor *selfRef,
                                                          const aclScalar *alpha,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceCelu(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
