#ifndef FOOTHILL_ACLNN_CUMSUM_H
#define FOOTHILL_ACLNN_CUMSUM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnCumsumGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                     aclDataType dtype, aclTensor *out,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnCumsum(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
