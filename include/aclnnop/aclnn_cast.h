#ifndef FOOTHILL_ACLNN_CAST_H
#define FOOTHILL_ACLNN_CAST_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor *self, aclDataType dtype,
                                                   aclTensor *out, uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnCast(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
