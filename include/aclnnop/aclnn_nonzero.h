#ifndef FOOTHILL_ACLNN_NONZERO_H
#define FOOTHILL_ACLNN_NONZERO_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnNonzeroGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNonzero(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
