#ifndef FOOTHILL_ACLNN_LE_SCALAR_H
#define FOOTHILL_ACLNN_LE_SCALAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLeScalarGetWorkspaceSize(const aclTensor *self,
                                                       const aclScalar *other, aclTensor *out,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLeScalar(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceLeScalarGetWorkspaceSize(aclTensor *selfRef,
                                                              const aclScalar *other,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceLeScalar(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
