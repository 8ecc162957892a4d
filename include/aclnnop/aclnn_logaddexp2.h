#ifndef FOOTHILL_ACLNN_LOGADDEXP2_H
#define FOOTHILL_ACLNN_LOGADDEXP2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLogAddExp2GetWorkspaceSize(const aclTensor *self,
                                                         const aclTensor *other, aclTensor *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLogAddExp2(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
