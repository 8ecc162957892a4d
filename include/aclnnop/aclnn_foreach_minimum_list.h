#ifndef FOOTHILL_ACLNN_FOREACH_MINIMUM_LIST_H
#define FOOTHILL_ACLNN_FOREACH_MINIMUM_LIST_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachMinimumListGetWorkspaceSize(const aclTensorList *x1,
                                                                 const aclTensorList *x2,
                                                                 const aclTensorList *out,
                                                                 uint64_t *workspaceSize,
                                                                 aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachMinimumList(void *workspace, uint64_t workspaceSize,
                                                 aclOpExecutor *executor, aclrtStream stream);

#endif
