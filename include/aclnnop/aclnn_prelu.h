#ifndef FOOTHILL_ACLNN_PRELU_H
#define FOOTHILL_ACLNN_PRELU_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnPreluGetWorkspaceSize(const aclTensor *self, const aclTensor *weight,
                                                    aclTensor *out, uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnPrelu(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
