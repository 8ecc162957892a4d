#ifndef FOOTHILL_ACLNN_LOGIT_H
#define FOOTHILL_ACLNN_LOGIT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLogitGetWorkspaceSize(const aclTensor *input, double eps,
                                                    aclTensor *out, uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogit(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
