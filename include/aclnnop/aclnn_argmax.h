#ifndef FOOTHILL_ACLNN_ARGMAX_H
#define FOOTHILL_ACLNN_ARGMAX_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnArgMaxGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                     bool keepdim, aclTensor *out,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnArgMax(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
