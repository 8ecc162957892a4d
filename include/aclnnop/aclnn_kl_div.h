#ifndef FOOTHILL_ACLNN_KL_DIV_H
#define FOOTHILL_ACLNN_KL_DIV_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnKlDivGetWorkspaceSize(const aclTensor *self, const aclTensor *target,
                                                    int64_t reduction, bool logTarget,
                                                    aclTensor *out, uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnKlDiv(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
