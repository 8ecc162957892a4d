#ifndef FOOTHILL_ACLNN_CTC_LOSS_H
#define FOOTHILL_ACLNN_CTC_LOSS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnCtcLossGetWorkspaceSize(
    const aclTensor *logProbs, const aclTensor *targets, const aclIntArray *inputLengths,
    const aclIntArray *targetLengths, int64_t blank, bool zeroInfinity,
    aclTensor *negLogLikelihoodOut, aclTensor *logAlphaOut, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnCtcLoss(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
