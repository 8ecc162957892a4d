#ifndef FOOTHILL_ACLNN_AMAX_H
#define FOOTHILL_ACLNN_AMAX_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAmaxGetWorkspaceSize(const aclTensor *self, const aclIntArray *dim,
                                                   bool keepDim, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAmax(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
