#ifndef FOOTHILL_ACLNN_FOREACH_EXPM1_H
#define FOOTHILL_ACLNN_FOREACH_EXPM1_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachExpm1GetWorkspaceSize(const aclTensorList *x,
                                                           const aclTensorList *out,
                                                           uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachExpm1(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

#endif
