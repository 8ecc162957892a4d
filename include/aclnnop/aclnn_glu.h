#ifndef FOOTHILL_ACLNN_GLU_H
#define FOOTHILL_ACLNN_GLU_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnGluGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                  aclTensor *out, uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnGlu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
