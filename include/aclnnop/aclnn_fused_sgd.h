#ifndef FOOTHILL_ACLNN_FUSED_SGD_H
#define FOOTHILL_ACLNN_FUSED_SGD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnFusedSgdGetWorkspaceSize(
    const aclTensorList *paramsRef, const aclTensorList *gradsRef,
    const aclTensorList *momentumBufferListRef, const aclTensor *gradScaleOptional,
    float weightDecay, float momentum, float lr, float dampening, bool nesterov, bool maximize,
    bool isFirstStep, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnFusedSgd(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
