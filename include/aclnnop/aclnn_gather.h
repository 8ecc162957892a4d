#ifndef FOOTHILL_ACLNN_GATHER_H
#define FOOTHILL_ACLNN_GATHER_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnGatherGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                     const aclTensor *index, aclTensor *out,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnGather(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
