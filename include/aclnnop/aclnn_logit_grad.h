#ifndef FOOTHILL_ACLNN_LOGIT_GRAD_H
#define FOOTHILL_ACLNN_LOGIT_GRAD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLogitGradGetWorkspaceSize(const aclTensor *x, const aclTensor *dy,
                                                        double eps, aclTensor *dx,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogitGrad(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
