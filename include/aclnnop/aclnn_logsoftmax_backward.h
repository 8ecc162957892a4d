#ifndef FOOTHILL_ACLNN_LOGSOFTMAX_BACKWARD_H
#define FOOTHILL_ACLNN_LOGSOFTMAX_BACKWARD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLogSoftmaxBackwardGetWorkspaceSize(const aclTensor *gradOutput,
                                                                 const aclTensor *output,
                                                                 int64_t dim, aclTensor *out,
                                                                 uint64_t *workspaceSize,
                                                                 aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogSoftmaxBackward(void *workspace, uint64_t workspaceSize,
                                                 aclOpExecutor *executor, aclrtStream stream);

#endif
