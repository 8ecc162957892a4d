#ifndef FOOTHILL_ACLNN_FOREACH_LERP_LIST_H
#define FOOTHILL_ACLNN_FOREACH_LERP_LIST_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachLerpListGetWorkspaceSize(
    const aclTensorList *x1, const aclTensorList *x2, const aclTensorList *weight,
    const aclTensorList *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachLerpList(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
