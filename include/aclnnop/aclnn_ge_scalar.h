#ifndef FOOTHILL_ACLNN_GE_SCALAR_H
#define FOOTHILL_ACLNN_GE_SCALAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnGeScalarGetWorkspaceSize(const aclTensor *self,
                                                       const aclScalar *other, aclTensor *out,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnGeScalar(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceGeScalarGetWorkspaceSize(aclTensor *selfRef,
                                                              const aclScalar *other,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceGeScalar(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
