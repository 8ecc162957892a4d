#ifndef FOOTHILL_ACLNN_LOGADDEXP_H
#define FOOTHILL_ACLNN_LOGADDEXP_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor *self,
                                                        const aclTensor *other, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogAddExp(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
