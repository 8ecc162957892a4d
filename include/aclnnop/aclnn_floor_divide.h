#ifndef FOOTHILL_ACLNN_FLOOR_DIVIDE_H
#define FOOTHILL_ACLNN_FLOOR_DIVIDE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnFloorDivideGetWorkspaceSize(const aclTensor *self,
                                                          const aclTensor *other, aclTensor *out,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnFloorDivide(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceFloorDivideGetWorkspaceSize(aclTensor *selfRef,
                                                                 const aclTensor *other,
                                                                 uint64_t *workspaceSize,
                                                                 aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceFloorDivide(void *workspace, uint64_t workspaceSize,
                                                 aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnFloorDividesGetWorkspaceSize(const aclTensor *self,
                                                           const aclScalar *other, aclTensor *out,
                                                           uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnFloorDivides(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceFloorDividesGetWorkspaceSize(aclTensor *selfRef,
                                                                  const aclScalar *other,
                                                                  uint64_t *workspaceSize,
                                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceFloorDivides(void *workspace, uint64_t workspaceSize,
                                                  aclOpExecutor *executor, aclrtStream stream);

#endif
