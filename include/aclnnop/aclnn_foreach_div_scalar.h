#ifndef FOOTHILL_ACLNN_FOREACH_DIV_SCALAR_H
#define FOOTHILL_ACLNN_FOREACH_DIV_SCALAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachDivScalarGetWorkspaceSize(const aclTensorList *x,
                                                               const aclTensor *scalar,
                                                               const aclTensorList *out,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachDivScalar(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
