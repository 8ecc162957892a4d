#ifndef FOOTHILL_ACLNN_SLOGDET_H
#define FOOTHILL_ACLNN_SLOGDET_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSlogdetGetWorkspaceSize(const aclTensor *self, aclTensor *signOut,
                                                      aclTensor *logOut, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSlogdet(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
