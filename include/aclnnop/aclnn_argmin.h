#ifndef FOOTHILL_ACLNN_ARGMIN_H
#define FOOTHILL_ACLNN_ARGMIN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnArgMinGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                     bool keepdim, aclTensor *out,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnArgMin(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
