#ifndef FOOTHILL_ACLNN_FOREACH_MUL_SCALAR_H
#define FOOTHILL_ACLNN_FOREACH_MUL_SCALAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachMulScalarGetWorkspaceSize(const aclTensorList *x,
                                                               const aclTensor *scalar,
                                                               const aclTensorList *out,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachMulScalar(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
