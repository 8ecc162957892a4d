#ifndef FOOTHILL_ACLNN_NORMAL_H
#define FOOTHILL_ACLNN_NORMAL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnInplaceNormalGetWorkspaceSize(const aclTensor *selfRef, float mean,
                                                            float std, int64_t seed, int64_t offset,
                                                            uint64_t *workspaceSize,
                                                            aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceNormal(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceNormalTensorGetWorkspaceSize(
    const aclTensor *selfRef, float mean, float std, const aclTensor *seedTensor,
    const aclTensor *offsetTensor, int64_t offset, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceNormalTensor(void *workspace, uint64_t workspaceSize,
                                                  aclOpExecutor *executor, aclrtStream stream);

#endif
