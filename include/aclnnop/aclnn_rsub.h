#ifndef FOOTHILL_ACLNN_RSUB_H
#define FOOTHILL_ACLNN_RSUB_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRsubsGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                                    const aclScalar *alpha, aclTensor *out,
                                                    uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRsubs(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnRsubGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                                   const aclScalar *alpha, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRsub(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
