#ifndef FOOTHILL_ACLNN_FOREACH_NORM_H
#define FOOTHILL_ACLNN_FOREACH_NORM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachNormGetWorkspaceSize(const aclTensorList *x,
                                                          const aclScalar *scalar,
                                                          const aclTensorList *out,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachNorm(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
