#ifndef FOOTHILL_ACLNN_FILL_TENSOR_H
#define FOOTHILL_ACLNN_FILL_TENSOR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnInplaceFillTensorGetWorkspaceSize(aclTensor *selfRef,
                                                                const aclTensor *value,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceFillTensor(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
