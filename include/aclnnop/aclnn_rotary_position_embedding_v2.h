#ifndef FOOTHILL_ACLNN_ROTARY_POSITION_EMBEDDING_V2_H
#define FOOTHILL_ACLNN_ROTARY_POSITION_EMBEDDING_V2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRotaryPositionEmbeddingV2GetWorkspaceSize(
    const aclTensor *x, const aclTensor *cos, const aclTensor *sin, int64_t mode,
    const aclTensor *rotateOptional, const aclTensor *yOut, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRotaryPositionEmbeddingV2(void *workspace, uint64_t workspaceSize,
                                                        aclOpExecutor *executor,
                                                        aclrtStream stream);

#endif
