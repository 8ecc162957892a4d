#ifndef FOOTHILL_ACLNN_MATMUL_H
#define FOOTHILL_ACLNN_MATMUL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor *self, const aclTensor *mat2,
                                                     aclTensor *out, int8_t cubeMathType,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMatmul(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
