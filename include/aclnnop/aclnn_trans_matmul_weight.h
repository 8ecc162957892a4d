#ifndef FOOTHILL_ACLNN_TRANS_MATMUL_WEIGHT_H
#define FOOTHILL_ACLNN_TRANS_MATMUL_WEIGHT_H

#include "../aclnn/aclnn_base.h"

/* How many elements a weight of this shape needs for aclnnTransMatmulWeight. */
FOOTHILL_API aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray *tensorShape,
                                                          aclDataType dataType,
                                                          uint64_t *weightTensorSize);

FOOTHILL_API aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(aclTensor *mmWeightRef,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnTransMatmulWeight(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
