#ifndef FOOTHILL_ACLNN_ERF_H
#define FOOTHILL_ACLNN_ERF_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnErfGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                  uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnErf(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceErfGetWorkspaceSize(aclTensor *selfRef,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceErf(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
