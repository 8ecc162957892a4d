#ifndef FOOTHILL_ACLNN_FLIP_H
#define FOOTHILL_ACLNN_FLIP_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnFlipGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims,
                                                   aclTensor *out, uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnFlip(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
