#ifndef FOOTHILL_ACLNN_UPSAMPLE_NEAREST_EXACT3D_H
#define FOOTHILL_ACLNN_UPSAMPLE_NEAREST_EXACT3D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUpsampleNearestExact3dGetWorkspaceSize(
    const aclTensor *self, const aclIntArray *outputSize, double scalesD, double scalesH,
    double scalesW, aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUpsampleNearestExact3d(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

#endif
