#ifndef FOOTHILL_ACLNN_MAX_UNPOOL3D_H
#define FOOTHILL_ACLNN_MAX_UNPOOL3D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMaxUnpool3dGetWorkspaceSize(
    const aclTensor *self, const aclTensor *indices, const aclIntArray *outputSize,
    const aclIntArray *stride, const aclIntArray *padding, aclTensor *out, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMaxUnpool3d(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
