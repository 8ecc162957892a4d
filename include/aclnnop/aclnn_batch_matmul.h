#ifndef FOOTHILL_ACLNN_BATCH_MATMUL_H
#define FOOTHILL_ACLNN_BATCH_MATMUL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnBatchMatMulGetWorkspaceSize(const aclTensor *self,
                                                          const aclTensor *mat2, aclTensor *out,
                                                          int8_t cubeMathType,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBatchMatMul(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
