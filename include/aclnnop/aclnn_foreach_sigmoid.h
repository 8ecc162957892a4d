#ifndef FOOTHILL_ACLNN_FOREACH_SIGMOID_H
#define FOOTHILL_ACLNN_FOREACH_SIGMOID_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachSigmoidGetWorkspaceSize(const aclTensorList *x,
                                                             const aclTensorList *out,
                                                             uint64_t *workspaceSize,
                                                             aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachSigmoid(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

#endif
