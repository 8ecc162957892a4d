#ifndef FOOTHILL_ACLNN_FOREACH_MAXIMUM_SCALAR_LIST_H
#define FOOTHILL_ACLNN_FOREACH_MAXIMUM_SCALAR_LIST_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachMaximumScalarListGetWorkspaceSize(const aclTensorList *x,
                                                                       const aclScalarList *scalars,
                                                                       const aclTensorList *out,
                                                                       uint64_t *workspaceSize,
                                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachMaximumScalarList(void *workspace, uint64_t workspaceSize,
                                                       aclOpExecutor *executor, aclrtStream stream);

#endif
