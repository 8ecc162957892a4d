#ifndef FOOTHILL_ACLNN_LOGICAL_XOR_H
#define FOOTHILL_ACLNN_LOGICAL_XOR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLogicalXorGetWorkspaceSize(const aclTensor *self,
                                                         const aclTensor *other, aclTensor *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogicalXor(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
