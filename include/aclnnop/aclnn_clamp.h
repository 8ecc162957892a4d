#ifndef FOOTHILL_ACLNN_CLAMP_H
#define FOOTHILL_ACLNN_CLAMP_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnClampGetWorkspaceSize(const aclTensor *self,
                                                    const aclScalar *clipValueMin,
                                                    const aclScalar *clipValueMax, aclTensor *out,
                                                    uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnClamp(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnClampMinGetWorkspaceSize(const aclTensor *self,
                                                       const aclScalar *clipValueMin,
                                                       aclTensor *out, uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnClampMin(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnClampMaxGetWorkspaceSize(const aclTensor *self,
                                                       const aclScalar *clipValueMax,
                                                       aclTensor *out, uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnClampMax(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceClampMaxGetWorkspaceSize(aclTensor *selfRef,
                                                              const aclScalar *clipValueMax,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceClampMax(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnClampTensorGetWorkspaceSize(const aclTensor *self,
                                                          const aclTensor *clipValueMin,
                                                          const aclTensor *clipValueMax,
                                                          aclTensor *out, uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnClampTensor(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnClampMinTensorGetWorkspaceSize(const aclTensor *self,
                                                             const aclTensor *clipValueMin,
                                                             aclTensor *out,
                                                             uint64_t *workspaceSize,
                                                             aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnClampMinTensor(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceClampMinTensorGetWorkspaceSize(aclTensor *selfRef,
                                                                    const aclTensor *clipValueMin,
                                                                    uint64_t *workspaceSize,
                                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceClampMinTensor(void *workspace, uint64_t workspaceSize,
                                                    aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnClampMaxTensorGetWorkspaceSize(const aclTensor *self,
                                                             const aclTensor *max, aclTensor *out,
                                                             uint64_t *workspaceSize,
                                                             aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnClampMaxTensor(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceClampMaxTensorGetWorkspaceSize(aclTensor *selfRef,
                                                                    const aclTensor *max,
                                                                    uint64_t *workspaceSize,
                                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceClampMaxTensor(void *workspace, uint64_t workspaceSize,
                                                    aclOpExecutor *executor, aclrtStream stream);

#endif
