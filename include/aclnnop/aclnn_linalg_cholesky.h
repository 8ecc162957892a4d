#ifndef FOOTHILL_ACLNN_LINALG_CHOLESKY_H
#define FOOTHILL_ACLNN_LINALG_CHOLESKY_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLinalgCholeskyGetWorkspaceSize(const aclTensor *self, bool upper,
                                                             aclTensor *out,
                                                             uint64_t *workspaceSize,
                                                             aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLinalgCholesky(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

#endif
