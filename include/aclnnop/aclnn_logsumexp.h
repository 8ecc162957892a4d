#ifndef FOOTHILL_ACLNN_LOGSUMEXP_H
#define FOOTHILL_ACLNN_LOGSUMEXP_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLogSumExpGetWorkspaceSize(const aclTensor *self,
                                                        const aclIntArray *dim, bool keepDim,
                                                        aclTensor *out, uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogSumExp(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
