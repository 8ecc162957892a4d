#ifndef FOOTHILL_ACLNN_UPSAMPLE_NEAREST_1D_BACKWARD_H
#define FOOTHILL_ACLNN_UPSAMPLE_NEAREST_1D_BACKWARD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUpsampleNearest1dBackwardGetWorkspaceSize(
    const aclTensor *gradOut, const aclIntArray *outputSize, const aclIntArray *inputSize,
    double scales, aclTensor *gradInput, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUpsampleNearest1dBackward(void *workspace, uint64_t workspaceSize,
                                                        aclOpExecutor *executor,
                                                        aclrtStream stream);

#endif
