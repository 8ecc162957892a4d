#ifndef FOOTHILL_ACLNN_FOREACH_ADDCMUL_SCALAR_V2_H
#define FOOTHILL_ACLNN_FOREACH_ADDCMUL_SCALAR_V2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachAddcmulScalarV2GetWorkspaceSize(
    const aclTensorList *x1, const aclTensorList *x2, const aclTensorList *x3,
    const aclScalar *scalar, const aclTensorList *out, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachAddcmulScalarV2(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

#endif
