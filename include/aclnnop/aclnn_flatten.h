#ifndef FOOTHILL_ACLNN_FLATTEN_H
#define FOOTHILL_ACLNN_FLATTEN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnFlattenGetWorkspaceSize(const aclTensor *self, int64_t axis,
                                                      aclTensor *out, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnFlatten(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
