#ifndef FOOTHILL_ACLNN_SIGMOID_BACKWARD_H
#define FOOTHILL_ACLNN_SIGMOID_BACKWARD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSigmoidBackwardGetWorkspaceSize(const aclTensor *gradOutput,
                                                              const aclTensor *output,
                                                              aclTensor *gradInput,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSigmoidBackward(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
