#ifndef FOOTHILL_ACLNN_BATCH_NORM_REDUCE_H
#define FOOTHILL_ACLNN_BATCH_NORM_REDUCE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnBatchNormReduceGetWorkspaceSize(const aclTensor *x, aclTensor *sum,
                                                              aclTensor *squareSum,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBatchNormReduce(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
