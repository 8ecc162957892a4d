#ifndef FOOTHILL_ACLNN_MV_H
#define FOOTHILL_ACLNN_MV_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMvGetWorkspaceSize(const aclTensor *self, const aclTensor *vec,
                                                 aclTensor *out, int8_t cubeMathType,
                                                 uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMv(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream);

#endif
