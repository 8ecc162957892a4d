#ifndef FOOTHILL_ACLNN_FOREACH_ABS_H
#define FOOTHILL_ACLNN_FOREACH_ABS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachAbsGetWorkspaceSize(const aclTensorList *x,
                                                         const aclTensorList *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachAbs(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
