#ifndef FOOTHILL_ACLNN_ERFC_H
#define FOOTHILL_ACLNN_ERFC_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnErfcGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnErfc(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceErfcGetWorkspaceSize(aclTensor *selfRef,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceErfc(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
