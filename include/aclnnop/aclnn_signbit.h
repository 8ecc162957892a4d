#ifndef FOOTHILL_ACLNN_SIGNBIT_H
#define FOOTHILL_ACLNN_SIGNBIT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSignbitGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSignbit(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
