#ifndef FOOTHILL_ACLNN_ADAPTIVE_AVG_POOL2D_H
#define FOOTHILL_ACLNN_ADAPTIVE_AVG_POOL2D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAdaptiveAvgPool2dGetWorkspaceSize(const aclTensor *self,
                                                                const aclIntArray *outputSize,
                                                                aclTensor *out,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAdaptiveAvgPool2d(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
