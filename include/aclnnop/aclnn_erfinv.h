#ifndef FOOTHILL_ACLNN_ERFINV_H
#define FOOTHILL_ACLNN_ERFINV_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnErfinvGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnErfinv(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceErfinvGetWorkspaceSize(aclTensor *selfRef,
                                                            uint64_t *workspaceSize,
                                                            aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceErfinv(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream);

#endif
