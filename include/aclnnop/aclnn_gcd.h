#ifndef FOOTHILL_ACLNN_GCD_H
#define FOOTHILL_ACLNN_GCD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnGcdGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                                  aclTensor *out, uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnGcd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
