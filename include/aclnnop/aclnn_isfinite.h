#ifndef FOOTHILL_ACLNN_ISFINITE_H
#define FOOTHILL_ACLNN_ISFINITE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIsFiniteGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIsFinite(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
