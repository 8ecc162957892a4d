#ifndef FOOTHILL_ACLNN_GROUP_NORM_H
#define FOOTHILL_ACLNN_GROUP_NORM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnGroupNormGetWorkspaceSize(
    const aclTensor *self, const aclTensor *gamma, const aclTensor *beta, int64_t N, int64_t C,
    int64_t HxW, int64_t group, double eps, aclTensor *out, aclTensor *meanOut, aclTensor *rstdOut,
    uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnGroupNorm(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
