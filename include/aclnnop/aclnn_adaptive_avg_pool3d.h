#ifndef FOOTHILL_ACLNN_ADAPTIVE_AVG_POOL3D_H
#define FOOTHILL_ACLNN_ADAPTIVE_AVG_POOL3D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAdaptiveAvgPool3dGetWorkspaceSize(const aclTensor *self,
                                                                const aclIntArray *outputSize,
                                                                aclTensor *out,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAdaptiveAvgPool3d(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
