#ifndef FOOTHILL_ACLNN_EQ_SCALAR_H
#define FOOTHILL_ACLNN_EQ_SCALAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnEqScalarGetWorkspaceSize(const aclTensor *self,
                                                       const aclScalar *other, aclTensor *out,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnEqScalar(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceEqScalarGetWorkspaceSize(const aclTensor *selfRef,
                                                              const aclScalar *other,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceEqScalar(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
