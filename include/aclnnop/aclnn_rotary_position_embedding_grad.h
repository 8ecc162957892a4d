#ifndef FOOTHILL_ACLNN_ROTARY_POSITION_EMBEDDING_GRAD_H
#define FOOTHILL_ACLNN_ROTARY_POSITION_EMBEDDING_GRAD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRotaryPositionEmbeddingGradGetWorkspaceSize(
    const aclTensor *dy, const aclTensor *cos, const aclTensor *sin, const aclTensor *xOptional,
    int64_t mode, const aclTensor *dxOut, const aclTensor *dcosOut, const aclTensor *dsinOut,
    uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRotaryPositionEmbeddingGrad(void *workspace, uint64_t workspaceSize,
                                                          aclOpExecutor *executor,
                                                          aclrtStream stream);

#endif
