#ifndef FOOTHILL_ACLNN_EINSUM_H
#define FOOTHILL_ACLNN_EINSUM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnEinsumGetWorkspaceSize(const aclTensorList *tensors,
                                                     const char *equation, aclTensor *output,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnEinsum(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
