#ifndef FOOTHILL_ACLNN_FOREACH_ERF_H
#define FOOTHILL_ACLNN_FOREACH_ERF_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachErfGetWorkspaceSize(const aclTensorList *x,
                                                         const aclTensorList *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachErf(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
