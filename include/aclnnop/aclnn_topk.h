#ifndef FOOTHILL_ACLNN_TOPK_H
#define FOOTHILL_ACLNN_TOPK_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnTopkGetWorkspaceSize(const aclTensor *self, int64_t k, int64_t dim,
                                                   bool largest, bool sorted, aclTensor *valuesOut,
                                                   aclTensor *indicesOut, uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnTopk(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
