#ifndef FOOTHILL_ACLNN_MAX_DIM_H
#define FOOTHILL_ACLNN_MAX_DIM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMaxDimGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                     bool keepdim, aclTensor *out,
                                                     aclTensor *indices, uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMaxDim(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
