#ifndef FOOTHILL_ACLNN_AMIN_H
#define FOOTHILL_ACLNN_AMIN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAminGetWorkspaceSize(const aclTensor *self, const aclIntArray *dim,
                                                   bool keepDim, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAmin(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
