#ifndef FOOTHILL_ACLNN_DROPOUT_GEN_MASK_H
#define FOOTHILL_ACLNN_DROPOUT_GEN_MASK_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnDropoutGenMaskGetWorkspaceSize(const aclIntArray *shape, double prob,
                                                             int64_t seed, int64_t offset,
                                                             aclTensor *out,
                                                             uint64_t *workspaceSize,
                                                             aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnDropoutGenMask(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnDropoutGenMaskV2GetWorkspaceSize(
    const aclIntArray *shape, double prob, int64_t seed, int64_t offset, aclDataType probDataType,
    aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnDropoutGenMaskV2(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnDropoutGenMaskV2TensorGetWorkspaceSize(
    const aclIntArray *shape, double prob, const aclTensor *seedTensor,
    const aclTensor *offsetTensor, int64_t offset, aclDataType probDataType, aclTensor *out,
    uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnDropoutGenMaskV2Tensor(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

#endif
