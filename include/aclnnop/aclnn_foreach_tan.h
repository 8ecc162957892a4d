#ifndef FOOTHILL_ACLNN_FOREACH_TAN_H
#define FOOTHILL_ACLNN_FOREACH_TAN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachTanGetWorkspaceSize(const aclTensorList *x,
                                                         const aclTensorList *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachTan(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
