#ifndef FOOTHILL_ACLNN_NEG_H
#define FOOTHILL_ACLNN_NEG_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnNegGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                  uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNeg(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceNegGetWorkspaceSize(aclTensor *selfRef,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceNeg(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
