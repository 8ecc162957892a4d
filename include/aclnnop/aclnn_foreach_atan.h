#ifndef FOOTHILL_ACLNN_FOREACH_ATAN_H
#define FOOTHILL_ACLNN_FOREACH_ATAN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachAtanGetWorkspaceSize(const aclTensorList *x,
                                                          const aclTensorList *out,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachAtan(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
