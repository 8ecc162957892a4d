#ifndef FOOTHILL_ACLNN_FOREACH_LOG10_H
#define FOOTHILL_ACLNN_FOREACH_LOG10_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachLog10GetWorkspaceSize(const aclTensorList *x,
                                                           const aclTensorList *out,
                                                           uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachLog10(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

#endif
