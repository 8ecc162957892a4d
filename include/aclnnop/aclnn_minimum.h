#ifndef FOOTHILL_ACLNN_MINIMUM_H
#define FOOTHILL_ACLNN_MINIMUM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMinimumGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                                      aclTensor *out, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMinimum(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
