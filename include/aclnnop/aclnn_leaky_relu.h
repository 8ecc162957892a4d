#ifndef FOOTHILL_ACLNN_LEAKY_RELU_H
#define FOOTHILL_ACLNN_LEAKY_RELU_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLeakyReluGetWorkspaceSize(const aclTensor *self,
                                                        const aclScalar *negativeSlope,
                                                        aclTensor *out, uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLeakyRelu(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceLeakyReluGetWorkspaceSize(aclTensor *selfRef,
                                                               const aclScalar *negativeSlope,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceLeakyRelu(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
