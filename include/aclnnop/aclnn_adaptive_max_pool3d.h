#ifndef FOOTHILL_ACLNN_ADAPTIVE_MAX_POOL3D_H
#define FOOTHILL_ACLNN_ADAPTIVE_MAX_POOL3D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAdaptiveMaxPool3dGetWorkspaceSize(const aclTensor *self,
                                                                const aclIntArray *outputSize,
                                                                aclTensor *out, aclTensor *indices,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAdaptiveMaxPool3d(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
