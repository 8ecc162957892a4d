#ifndef FOOTHILL_ACLNN_FOREACH_ZERO_INPLACE_H
#define FOOTHILL_ACLNN_FOREACH_ZERO_INPLACE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachZeroInplaceGetWorkspaceSize(const aclTensorList *x,
                                                                 uint64_t *workspaceSize,
                                                                 aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachZeroInplace(void *workspace, uint64_t workspaceSize,
                                                 aclOpExecutor *executor, aclrtStream stream);

#endif
