#ifndef FOOTHILL_ACLNN_AMP_UPDATE_SCALE_H
#define FOOTHILL_ACLNN_AMP_UPDATE_SCALE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAmpUpdateScaleGetWorkspaceSize(
    const aclTensor *currentScale, const aclTensor *growthTracker, const aclTensor *foundInf,
    double growthFactor, double backoffFactor, int64_t growthInterval,
    const aclTensor *updatedScale, const aclTensor *updatedGrowthTracker, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAmpUpdateScale(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

#endif
