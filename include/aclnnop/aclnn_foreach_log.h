#ifndef FOOTHILL_ACLNN_FOREACH_LOG_H
#define FOOTHILL_ACLNN_FOREACH_LOG_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachLogGetWorkspaceSize(const aclTensorList *x,
                                                         const aclTensorList *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachLog(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
