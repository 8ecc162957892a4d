#ifndef FOOTHILL_ACLNN_ONE_HOT_H
#define FOOTHILL_ACLNN_ONE_HOT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnOneHotGetWorkspaceSize(const aclTensor *self, int64_t numClasses,
                                                     const aclTensor *onValue,
                                                     const aclTensor *offValue, int64_t axis,
                                                     aclTensor *out, uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnOneHot(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
