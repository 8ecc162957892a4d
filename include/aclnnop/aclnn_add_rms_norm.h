#ifndef FOOTHILL_ACLNN_ADD_RMS_NORM_H
#define FOOTHILL_ACLNN_ADD_RMS_NORM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAddRmsNormGetWorkspaceSize(
    const aclTensor *x1, const aclTensor *x2, const aclTensor *gamma, double epsilon,
    const aclTensor *yOut, const aclTensor *rstdOut, const aclTensor *xOut, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAddRmsNorm(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
