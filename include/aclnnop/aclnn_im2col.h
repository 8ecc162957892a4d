#ifndef FOOTHILL_ACLNN_IM2COL_H
#define FOOTHILL_ACLNN_IM2COL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIm2colGetWorkspaceSize(
    const aclTensor *self, const aclIntArray *kernelSize, const aclIntArray *dilation,
    const aclIntArray *padding, const aclIntArray *stride, const aclTensor *out,
    uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIm2col(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
