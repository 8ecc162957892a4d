#ifndef FOOTHILL_ACLNN_LINSPACE_H
#define FOOTHILL_ACLNN_LINSPACE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLinspaceGetWorkspaceSize(const aclScalar *start, const aclScalar *end,
                                                       int64_t steps, aclTensor *out,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLinspace(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
