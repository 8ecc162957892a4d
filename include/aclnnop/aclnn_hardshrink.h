#ifndef FOOTHILL_ACLNN_HARDSHRINK_H
#define FOOTHILL_ACLNN_HARDSHRINK_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnHardshrinkGetWorkspaceSize(const aclTensor *self,
                                                         const aclScalar *lambd, aclTensor *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnHardshrink(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
