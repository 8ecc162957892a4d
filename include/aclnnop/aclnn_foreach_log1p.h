#ifndef FOOTHILL_ACLNN_FOREACH_LOG1P_H
#define FOOTHILL_ACLNN_FOREACH_LOG1P_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachLog1pGetWorkspaceSize(const aclTensorList *x,
                                                           const aclTensorList *out,
                                                           uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachLog1p(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

#endif
