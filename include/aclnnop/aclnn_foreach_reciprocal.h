#ifndef FOOTHILL_ACLNN_FOREACH_RECIPROCAL_H
#define FOOTHILL_ACLNN_FOREACH_RECIPROCAL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachReciprocalGetWorkspaceSize(const aclTensorList *x,
                                                                const aclTensorList *out,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachReciprocal(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
