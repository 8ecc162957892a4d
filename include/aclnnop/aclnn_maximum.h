#ifndef FOOTHILL_ACLNN_MAXIMUM_H
#define FOOTHILL_ACLNN_MAXIMUM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMaximumGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                                      aclTensor *out, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMaximum(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
