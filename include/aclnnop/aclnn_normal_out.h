#ifndef FOOTHILL_ACLNN_NORMAL_OUT_H
#define FOOTHILL_ACLNN_NORMAL_OUT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnNormalFloatFloatGetWorkspaceSize(float mean, float std, int64_t seed,
                                                               int64_t offset, aclTensor *out,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNormalFloatFloat(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnNormalTensorFloatGetWorkspaceSize(const aclTensor *mean, float std,
                                                                int64_t seed, int64_t offset,
                                                                aclTensor *out,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNormalTensorFloat(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnNormalFloatTensorGetWorkspaceSize(float mean, const aclTensor *std,
                                                                int64_t seed, int64_t offset,
                                                                aclTensor *out,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNormalFloatTensor(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnNormalTensorTensorGetWorkspaceSize(const aclTensor *mean,
                                                                 const aclTensor *std, int64_t seed,
                                                                 int64_t offset, aclTensor *out,
                                                                 uint64_t *workspaceSize,
                                                                 aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNormalTensorTensor(void *workspace, uint64_t workspaceSize,
                                                 aclOpExecutor *executor, aclrtStream stream);

#endif
