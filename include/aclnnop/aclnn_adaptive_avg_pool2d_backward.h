#ifndef FOOTHILL_ACLNN_ADAPTIVE_AVG_POOL2D_BACKWARD_H
#define FOOTHILL_ACLNN_ADAPTIVE_AVG_POOL2D_BACKWARD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAdaptiveAvgPool2dBackwardGetWorkspaceSize(const aclTensor *gradOutput,
                                                                        const aclTensor *self,
                                                                        aclTensor *out,
                                                                        uint64_t *workspaceSize,
                                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAdaptiveAvgPool2dBackward(void *workspace, uint64_t workspaceSize,
                                                        aclOpExecutor *executor,
                                                        aclrtStream stream);

#endif
