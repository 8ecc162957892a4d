#ifndef FOOTHILL_ACLNN_FOREACH_MAXIMUM_SCALAR_V2_H
#define FOOTHILL_ACLNN_FOREACH_MAXIMUM_SCALAR_V2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachMaximumScalarV2GetWorkspaceSize(const aclTensorList *x,
                                                                     const aclScalar *scalar,
                                                                     const aclTensorList *out,
                                                                     uint64_t *workspaceSize,
                                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachMaximumScalarV2(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

#endif
