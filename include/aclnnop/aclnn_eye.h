#ifndef FOOTHILL_ACLNN_EYE_H
#define FOOTHILL_ACLNN_EYE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnEyeGetWorkspaceSize(int64_t n, int64_t m, aclTensor *out,
                                                  uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnEye(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
