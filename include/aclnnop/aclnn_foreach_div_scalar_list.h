#ifndef FOOTHILL_ACLNN_FOREACH_DIV_SCALAR_LIST_H
#define FOOTHILL_ACLNN_FOREACH_DIV_SCALAR_LIST_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachDivScalarListGetWorkspaceSize(const aclTensorList *x,
                                                                   const aclScalarList *scalars,
                                                                   const aclTensorList *out,
                                                                   uint64_t *workspaceSize,
                                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachDivScalarList(void *workspace, uint64_t workspaceSize,
                                                   aclOpExecutor *executor, aclrtStream stream);

#endif
