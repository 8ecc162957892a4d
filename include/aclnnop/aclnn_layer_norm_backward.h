#ifndef FOOTHILL_ACLNN_LAYER_NORM_BACKWARD_H
#define FOOTHILL_ACLNN_LAYER_NORM_BACKWARD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLayerNormBackwardGetWorkspaceSize(
    const aclTensor *gradOut, const aclTensor *input, const aclIntArray *normalizedShape,
    const aclTensor *mean, const aclTensor *rstd, const aclTensor *weightOptional,
    const aclTensor *biasOptional, const aclBoolArray *outputMask, aclTensor *gradInputOut,
    aclTensor *gradWeightOut, aclTensor *gradBiasOut, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLayerNormBackward(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
