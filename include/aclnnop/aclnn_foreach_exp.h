#ifndef FOOTHILL_ACLNN_FOREACH_EXP_H
#define FOOTHILL_ACLNN_FOREACH_EXP_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachExpGetWorkspaceSize(const aclTensorList *x,
                                                         const aclTensorList *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachExp(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
