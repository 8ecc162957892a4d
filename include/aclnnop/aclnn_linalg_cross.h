#ifndef FOOTHILL_ACLNN_LINALG_CROSS_H
#define FOOTHILL_ACLNN_LINALG_CROSS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLinalgCrossGetWorkspaceSize(const aclTensor *self,
                                                          const aclTensor *other, int64_t dim,
                                                          aclTensor *out, uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLinalgCross(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
