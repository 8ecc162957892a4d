#ifndef FOOTHILL_ACLNN_S_WHERE_H
#define FOOTHILL_ACLNN_S_WHERE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSWhereGetWorkspaceSize(const aclTensor *condition,
                                                     const aclTensor *self, const aclTensor *other,
                                                     aclTensor *out, uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSWhere(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
