#ifndef FOOTHILL_ACLNN_UPSAMPLE_NEAREST_1D_H
#define FOOTHILL_ACLNN_UPSAMPLE_NEAREST_1D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUpsampleNearest1dV2GetWorkspaceSize(const aclTensor *self,
                                                                  const aclIntArray *outputSize,
                                                                  float scales, aclTensor *out,
                                                                  uint64_t *workspaceSize,
                                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUpsampleNearest1dV2(void *workspace, uint64_t workspaceSize,
                                                  aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnUpsampleNearest1dGetWorkspaceSize(const aclTensor *self,
                                                                const aclIntArray *outputSize,
                                                                aclTensor *out,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUpsampleNearest1d(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
