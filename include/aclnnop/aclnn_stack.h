#ifndef FOOTHILL_ACLNN_STACK_H
#define FOOTHILL_ACLNN_STACK_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnStackGetWorkspaceSize(const aclTensorList *tensors, int64_t dim,
                                                    aclTensor *out, uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnStack(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
