#ifndef FOOTHILL_ACLNN_BITWISE_AND_SCALAR_H
#define FOOTHILL_ACLNN_BITWISE_AND_SCALAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnBitwiseAndScalarGetWorkspaceSize(const aclTensor *self,
                                                               const aclScalar *other,
                                                               aclTensor *out,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBitwiseAndScalar(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceBitwiseAndScalarGetWorkspaceSize(aclTensor *selfRef,
                                                                      const aclScalar *other,
                                                                      uint64_t *workspaceSize,
                                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceBitwiseAndScalar(void *workspace, uint64_t workspaceSize,
                                                      aclOpExecutor *executor, aclrtStream stream);

#endif
