#ifndef FOOTHILL_ACLNN_UNIFORM_H
#define FOOTHILL_ACLNN_UNIFORM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnInplaceUniformGetWorkspaceSize(const aclTensor *selfRef, double from,
                                                             double to, uint64_t seed,
                                                             uint64_t offset,
                                                             uint64_t *workspaceSize,
                                                             aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceUniform(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceUniformTensorGetWorkspaceSize(
    const aclTensor *selfRef, double from, double to, const aclTensor *seedTensor,
    const aclTensor *offsetTensor, uint64_t offset, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceUniformTensor(void *workspace, uint64_t workspaceSize,
                                                   aclOpExecutor *executor, aclrtStream stream);

#endif
