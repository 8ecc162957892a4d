#ifndef FOOTHILL_ACLNN_MAX_POOL3D_WITH_ARGMAX_H
#define FOOTHILL_ACLNN_MAX_POOL3D_WITH_ARGMAX_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMaxPool3dWithArgmaxGetWorkspaceSize(
    const aclTensor *self, const aclIntArray *kernelSize, const aclIntArray *stride,
    const aclIntArray *padding, const aclIntArray *dilation, bool ceilMode, aclTensor *out,
    aclTensor *indices, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMaxPool3dWithArgmax(void *workspace, uint64_t workspaceSize,
                                                  aclOpExecutor *executor, aclrtStream stream);

#endif
