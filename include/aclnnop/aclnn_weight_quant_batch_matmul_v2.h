#ifndef FOOTHILL_ACLNN_WEIGHT_QUANT_BATCH_MATMUL_V2_H
#define FOOTHILL_ACLNN_WEIGHT_QUANT_BATCH_MATMUL_V2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnWeightQuantBatchMatmulV2GetWorkspaceSize(
    const aclTensor *x, const aclTensor *weight, const aclTensor *antiquantScale,
    const aclTensor *antiquantOffsetOptional, const aclTensor *quantScaleOptional,
    const aclTensor *quantOffsetOptional, const aclTensor *biasOptional, int antiquantGroupSize,
    const aclTensor *y, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnWeightQuantBatchMatmulV2(void *workspace, uint64_t workspaceSize,
                                                       aclOpExecutor *executor, aclrtStream stream);

#endif
