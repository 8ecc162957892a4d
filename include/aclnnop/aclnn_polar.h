#ifndef FOOTHILL_ACLNN_POLAR_H
#define FOOTHILL_ACLNN_POLAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnPolarGetWorkspaceSize(const aclTensor *input, const aclTensor *angle,
                                                    aclTensor *out, uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnPolar(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
