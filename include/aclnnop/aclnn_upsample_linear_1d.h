#ifndef FOOTHILL_ACLNN_UPSAMPLE_LINEAR_1D_H
#define FOOTHILL_ACLNN_UPSAMPLE_LINEAR_1D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUpsampleLinear1dGetWorkspaceSize(
    const aclTensor *self, const aclIntArray *outputSize, bool alignCorners, double scales,
    aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUpsampleLinear1d(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
