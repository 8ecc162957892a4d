#ifndef FOOTHILL_ACLNN_MAX_UNPOOL2D_H
#define FOOTHILL_ACLNN_MAX_UNPOOL2D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMaxUnpool2dGetWorkspaceSize(const aclTensor *self,
                                                          const aclTensor *indices,
                                                          const aclIntArray *outputSize,
                                                          aclTensor *out, uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMaxUnpool2d(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
