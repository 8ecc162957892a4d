#ifndef FOOTHILL_ACLNN_AMINMAX_ALL_H
#define FOOTHILL_ACLNN_AMINMAX_ALL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAminmaxAllGetWorkspaceSize(const aclTensor *self, aclTensor *minOut,
                                                         aclTensor *maxOut, uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAminmaxAll(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
