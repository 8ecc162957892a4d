#ifndef FOOTHILL_ACLNN_UPSAMPLE_BICUBIC_2D_H
#define FOOTHILL_ACLNN_UPSAMPLE_BICUBIC_2D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUpsampleBicubic2dGetWorkspaceSize(
    const aclTensor *self, const aclIntArray *outputSize, bool alignCorners, double scalesH,
    double scalesW, aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUpsampleBicubic2d(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
