#ifndef FOOTHILL_ACLNN_GELU_BACKWARD_V2_H
#define FOOTHILL_ACLNN_GELU_BACKWARD_V2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnGeluBackwardV2GetWorkspaceSize(
    const aclTensor *gradOutput, const aclTensor *self, char *approximate, aclTensor *gradInput,
    uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnGeluBackwardV2(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

#endif
