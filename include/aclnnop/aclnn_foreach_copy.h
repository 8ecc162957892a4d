#ifndef FOOTHILL_ACLNN_FOREACH_COPY_H
#define FOOTHILL_ACLNN_FOREACH_COPY_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachCopyGetWorkspaceSize(const aclTensorList *x,
                                                          const aclTensorList *out,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachCopy(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
