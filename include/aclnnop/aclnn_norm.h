#ifndef FOOTHILL_ACLNN_NORM_H
#define FOOTHILL_ACLNN_NORM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnNormGetWorkspaceSize(const aclTensor *self, const aclScalar *pScalar,
                                                   const aclIntArray *dim, bool keepdim,
                                                   aclTensor *out, uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNorm(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
