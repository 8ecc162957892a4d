#ifndef FOOTHILL_ACLNN_FOREACH_ADDCMUL_SCALAR_LIST_H
#define FOOTHILL_ACLNN_FOREACH_ADDCMUL_SCALAR_LIST_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachAddcmulScalarListGetWorkspaceSize(
    const aclTensorList *x1, const aclTensorList *x2, const aclTensorList *x3,
    const aclTensor *scalars, const aclTensorList *out, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachAddcmulScalarList(void *workspace, uint64_t workspaceSize,
                                                       aclOpExecutor *executor, aclrtStream stream);

#endif
