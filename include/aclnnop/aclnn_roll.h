#ifndef FOOTHILL_ACLNN_ROLL_H
#define FOOTHILL_ACLNN_ROLL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRollGetWorkspaceSize(const aclTensor *x, const aclIntArray *shifts,
                                                   const aclIntArray *dims, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRoll(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
