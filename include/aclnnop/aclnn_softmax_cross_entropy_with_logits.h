#ifndef FOOTHILL_ACLNN_SOFTMAX_CROSS_ENTROPY_WITH_LOGITS_H
#define FOOTHILL_ACLNN_SOFTMAX_CROSS_ENTROPY_WITH_LOGITS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSoftmaxCrossEntropyWithLogitsGetWorkspaceSize(
    const aclTensor *features, const aclTensor *labels, aclTensor *loss, aclTensor *backprop,
    uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSoftmaxCrossEntropyWithLogits(void *workspace, uint64_t workspaceSize,
                                                            aclOpExecutor *executor,
                                                            aclrtStream stream);

#endif
