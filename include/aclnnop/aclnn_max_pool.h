#ifndef FOOTHILL_ACLNN_MAX_POOL_H
#define FOOTHILL_ACLNN_MAX_POOL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMaxPoolGetWorkspaceSize(
    const aclTensor *self, const aclIntArray *kernelShape, const aclIntArray *strides,
    int64_t autoPad, const aclIntArray *pads, const aclIntArray *dilations, int64_t ceilMode,
    aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMaxPool(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
