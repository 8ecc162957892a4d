#ifndef FOOTHILL_ACLNN_LOGSIGMOID_H
#define FOOTHILL_ACLNN_LOGSIGMOID_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLogSigmoidGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogSigmoid(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnLogSigmoidForwardGetWorkspaceSize(const aclTensor *self,
                                                                aclTensor *out, aclTensor *buffer,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogSigmoidForward(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
