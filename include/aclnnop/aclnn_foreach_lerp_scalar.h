#ifndef FOOTHILL_ACLNN_FOREACH_LERP_SCALAR_H
#define FOOTHILL_ACLNN_FOREACH_LERP_SCALAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachLerpScalarGetWorkspaceSize(
    const aclTensorList *x1, const aclTensorList *x2, const aclScalar *weight,
    const aclTensorList *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachLerpScalar(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
