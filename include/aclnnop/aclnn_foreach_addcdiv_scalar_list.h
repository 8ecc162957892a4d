#ifndef FOOTHILL_ACLNN_FOREACH_ADDCDIV_SCALAR_LIST_H
#define FOOTHILL_ACLNN_FOREACH_ADDCDIV_SCALAR_LIST_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachAddcdivScalarListGetWorkspaceSize(
    const aclTensorList *x1, const aclTensorList *x2, const aclTensorList *x3,
    const aclTensor *scalars, const aclTensorList *out, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachAddcdivScalarList(void *workspace, uint64_t workspaceSize,
                                                       aclOpExecutor *executor, aclrtStream stream);

#endif
