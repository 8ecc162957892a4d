#ifndef FOOTHILL_ACLNN_TANH_BACKWARD_H
#define FOOTHILL_ACLNN_TANH_BACKWARD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnTanhBackwardGetWorkspaceSize(const aclTensor *gradOutput,
                                                           const aclTensor *output,
                                                           aclTensor *gradInput,
                                                           uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnTanhBackward(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

#endif
