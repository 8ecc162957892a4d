#ifndef FOOTHILL_ACLNN_FOREACH_SQRT_H
#define FOOTHILL_ACLNN_FOREACH_SQRT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachSqrtGetWorkspaceSize(const aclTensorList *x,
                                                          const aclTensorList *out,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachSqrt(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
