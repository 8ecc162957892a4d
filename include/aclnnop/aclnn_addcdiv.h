#ifndef FOOTHILL_ACLNN_ADDCDIV_H
#define FOOTHILL_ACLNN_ADDCDIV_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAddcdivGetWorkspaceSize(const aclTensor *self,
                                                      const aclTensor *tensor1,
                                                      const aclTensor *tensor2,
                                                      const aclScalar *value, const aclTensor *out,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAddcdiv(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceAddcdivGetWorkspaceSize(
    const aclTensor *selfRef, const aclTensor *tensor1, const aclTensor *tensor2,
    const aclScalar *value, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceAddcdiv(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

#endif
