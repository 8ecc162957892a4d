#ifndef FOOTHILL_ACLNN_CUMMAX_H
#define FOOTHILL_ACLNN_CUMMAX_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnCummaxGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                     aclTensor *valuesOut, aclTensor *indicesOut,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnCummax(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
