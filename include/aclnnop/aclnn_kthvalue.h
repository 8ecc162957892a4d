#ifndef FOOTHILL_ACLNN_KTHVALUE_H
#define FOOTHILL_ACLNN_KTHVALUE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnKthvalueGetWorkspaceSize(const aclTensor *self, int64_t k,
                                                       int64_t dim, bool keepdim,
                                                       aclTensor *valuesOut, aclTensor *indicesOut,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnKthvalue(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
