#ifndef FOOTHILL_ACLNN_ANGLE_V2_H
#define FOOTHILL_ACLNN_ANGLE_V2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAngleV2GetWorkspaceSize(const aclTensor *x, aclTensor *out,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAngleV2(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
