#ifndef FOOTHILL_ACLNN_HEAVISIDE_H
#define FOOTHILL_ACLNN_HEAVISIDE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnHeavisideGetWorkspaceSize(const aclTensor *input,
                                                        const aclTensor *values, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnHeaviside(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
