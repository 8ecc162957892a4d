#ifndef FOOTHILL_ACLNN_FOREACH_SUB_SCALAR_V2_H
#define FOOTHILL_ACLNN_FOREACH_SUB_SCALAR_V2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachSubScalarV2GetWorkspaceSize(const aclTensorList *x,
                                                                 const aclScalar *scalar,
                                                                 const aclTensorList *out,
                                                                 uint64_t *workspaceSize,
                                                                 aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachSubScalarV2(void *workspace, uint64_t workspaceSize,
                                                 aclOpExecutor *executor, aclrtStream stream);

#endif
