#ifndef FOOTHILL_ACLNN_XLOGY_SCALAR_OTHER_H
#define FOOTHILL_ACLNN_XLOGY_SCALAR_OTHER_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnXLogYScalarOtherGetWorkspaceSize(const aclTensor *self,
                                                               const aclScalar *other,
                                                               aclTensor *out,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnXLogYScalarOther(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceXLogYScalarOtherGetWorkspaceSize(aclTensor *selfRef,
                                                                      const aclScalar *other,
                                                                      uint64_t *workspaceSize,
                                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceXLogYScalarOther(void *workspace, uint64_t workspaceSize,
                                                      aclOpExecutor *executor, aclrtStream stream);

#endif
