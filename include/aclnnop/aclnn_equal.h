#ifndef FOOTHILL_ACLNN_EQUAL_H
#define FOOTHILL_ACLNN_EQUAL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnEqualGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                                    aclTensor *out, uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnEqual(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
