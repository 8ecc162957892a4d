#ifndef FOOTHILL_ACLNN_PERMUTE_H
#define FOOTHILL_ACLNN_PERMUTE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnPermuteGetWorkspaceSize(const aclTensor *self,
                                                      const aclIntArray *dims, aclTensor *out,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnPermute(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
