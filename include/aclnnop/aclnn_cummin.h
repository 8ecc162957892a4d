#ifndef FOOTHILL_ACLNN_CUMMIN_H
#define FOOTHILL_ACLNN_CUMMIN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnCumminGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                     aclTensor *valuesOut, aclTensor *indicesOut,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnCummin(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
