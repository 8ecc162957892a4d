#ifndef FOOTHILL_ACLNN_HARDSWISH_BACKWARD_V2_H
#define FOOTHILL_ACLNN_HARDSWISH_BACKWARD_V2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnHardswishBackwardV2GetWorkspaceSize(const aclTensor *gradOutput,
                                                                  const aclTensor *self,
                                                                  aclTensor *out,
                                                                  uint64_t *workspaceSize,
                                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnHardswishBackwardV2(void *workspace, uint64_t workspaceSize,
                                                  aclOpExecutor *executor, aclrtStream stream);

#endif
