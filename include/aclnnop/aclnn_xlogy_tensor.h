#ifndef FOOTHILL_ACLNN_XLOGY_TENSOR_H
#define FOOTHILL_ACLNN_XLOGY_TENSOR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnXLogYTensorGetWorkspaceSize(const aclTensor *self,
                                                          const aclTensor *other, aclTensor *out,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnXLogYTensor(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
