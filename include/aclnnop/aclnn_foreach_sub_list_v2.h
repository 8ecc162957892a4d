#ifndef FOOTHILL_ACLNN_FOREACH_SUB_LIST_V2_H
#define FOOTHILL_ACLNN_FOREACH_SUB_LIST_V2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachSubListV2GetWorkspaceSize(
    const aclTensorList *x1, const aclTensorList *x2, const aclScalar *alpha,
    const aclTensorList *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachSubListV2(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
