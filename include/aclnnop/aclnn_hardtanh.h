#ifndef FOOTHILL_ACLNN_HARDTANH_H
#define FOOTHILL_ACLNN_HARDTANH_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnHardtanhGetWorkspaceSize(const aclTensor *self,
                                                       const aclScalar *clipValueMin,
                                                       const aclScalar *clipValueMax,
                                                       aclTensor *out, uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnHardtanh(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceHardtanhGetWorkspaceSize(aclTensor *selfRef,
                                                              const aclScalar *clipValueMin,
                                                              const aclScalar *clipValueMax,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceHardtanh(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
