#ifndef FOOTHILL_ACLNN_SOFTMAX_BACKWARD_H
#define FOOTHILL_ACLNN_SOFTMAX_BACKWARD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSoftmaxBackwardGetWorkspaceSize(const aclTensor *gradOutput,
                                                              const aclTensor *output, int64_t dim,
                                                              aclTensor *gradInput,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSoftmaxBackward(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
