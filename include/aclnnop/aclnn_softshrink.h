#ifndef FOOTHILL_ACLNN_SOFTSHRINK_H
#define FOOTHILL_ACLNN_SOFTSHRINK_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSoftshrinkGetWorkspaceSize(const aclTensor *self,
                                                         const aclScalar *lambd, aclTensor *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSoftshrink(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
