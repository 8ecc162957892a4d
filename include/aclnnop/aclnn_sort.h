#ifndef FOOTHILL_ACLNN_SORT_H
#define FOOTHILL_ACLNN_SORT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSortGetWorkspaceSize(const aclTensor *self, bool stable, int64_t dim,
                                                   bool descending, aclTensor *valuesOut,
                                                   aclTensor *indicesOut, uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSort(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
