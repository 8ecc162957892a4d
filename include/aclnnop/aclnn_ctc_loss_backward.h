#ifndef FOOTHILL_ACLNN_CTC_LOSS_BACKWARD_H
#define FOOTHILL_ACLNN_CTC_LOSS_BACKWARD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnCtcLossBackwardGetWorkspaceSize(
    const aclTensor *gradOut, const aclTensor *logProbs, const aclTensor *targets,
    const aclIntArray *inputLengths, const aclIntArray *targetLengths,
    const aclTensor *negLogLikelihood, const aclTensor *logAlpha, int64_t blank, bool zeroInfinity,
    aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnCtcLossBackward(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
