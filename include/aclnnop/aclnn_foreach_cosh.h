#ifndef FOOTHILL_ACLNN_FOREACH_COSH_H
#define FOOTHILL_ACLNN_FOREACH_COSH_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachCoshGetWorkspaceSize(const aclTensorList *x,
                                                          const aclTensorList *out,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachCosh(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
