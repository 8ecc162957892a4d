#ifndef FOOTHILL_ACLNN_GRID_SAMPLER3D_H
#define FOOTHILL_ACLNN_GRID_SAMPLER3D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnGridSampler3DGetWorkspaceSize(
    const aclTensor *input, const aclTensor *grid, int64_t interpolationMode, int64_t paddingMode,
    bool alignCorners, aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnGridSampler3D(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream);

#endif
