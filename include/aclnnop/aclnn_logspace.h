#ifndef FOOTHILL_ACLNN_LOGSPACE_H
#define FOOTHILL_ACLNN_LOGSPACE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLogSpaceGetWorkspaceSize(const aclScalar *start, const aclScalar *end,
                                                       int64_t steps, double base, aclTensor *out,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogSpace(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
