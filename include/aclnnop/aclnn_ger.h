#ifndef FOOTHILL_ACLNN_GER_H
#define FOOTHILL_ACLNN_GER_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnGerGetWorkspaceSize(const aclTensor *self, const aclTensor *vec2,
                                                  aclTensor *out, uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnGer(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
