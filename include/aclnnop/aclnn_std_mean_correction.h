#ifndef FOOTHILL_ACLNN_STD_MEAN_CORRECTION_H
#define FOOTHILL_ACLNN_STD_MEAN_CORRECTION_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnStdMeanCorrectionGetWorkspaceSize(
    const aclTensor *self, const aclIntArray *dim, int64_t correction, bool keepdim,
    aclTensor *stdOut, aclTensor *meanOut, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnStdMeanCorrection(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
