#ifndef FOOTHILL_ACLNN_MASKED_FILL_TENSOR_H
#define FOOTHILL_ACLNN_MASKED_FILL_TENSOR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnInplaceMaskedFillTensorGetWorkspaceSize(aclTensor *selfRef,
                                                                      const aclTensor *mask,
                                                                      const aclTensor *value,
                                                                      uint64_t *workspaceSize,
                                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceMaskedFillTensor(void *workspace, uint64_t workspaceSize,
                                                      aclOpExecutor *executor, aclrtStream stream);

#endif
