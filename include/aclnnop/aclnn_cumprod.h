#ifndef FOOTHILL_ACLNN_CUMPROD_H
#define FOOTHILL_ACLNN_CUMPROD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnCumprodGetWorkspaceSize(const aclTensor *input, const aclScalar *dim,
                                                      aclDataType dtype, aclTensor *out,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnCumprod(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
