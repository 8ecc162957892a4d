#ifndef FOOTHILL_ACLNN_UPSAMPLE_TRILINEAR_3D_H
#define FOOTHILL_ACLNN_UPSAMPLE_TRILINEAR_3D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUpsampleTrilinear3dGetWorkspaceSize(
    const aclTensor *self, const aclIntArray *outputSize, bool alignCorners, double scalesD,
    double scalesH, double scalesW, aclTensor *out, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUpsampleTrilinear3d(void *workspace, uint64_t workspaceSize,
                                                  aclOpExecutor *executor, aclrtStream stream);

#endif
