#ifndef FOOTHILL_ACLNN_FOREACH_SUB_SCALAR_H
#define FOOTHILL_ACLNN_FOREACH_SUB_SCALAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachSubScalarGetWorkspaceSize(const aclTensorList *x,
                                                               const aclTensor *scalar,
                                                               const aclTensorList *out,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachSubScalar(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
