#ifndef FOOTHILL_ACLNN_DOT_H
#define FOOTHILL_ACLNN_DOT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnDotGetWorkspaceSize(const aclTensor *self, const aclTensor *tensor,
                                                  aclTensor *out, uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnDot(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
