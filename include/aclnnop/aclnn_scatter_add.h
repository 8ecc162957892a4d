#ifndef FOOTHILL_ACLNN_SCATTER_ADD_H
#define FOOTHILL_ACLNN_SCATTER_ADD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnScatterAddGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                         const aclTensor *index,
                                                         const aclTensor *src, aclTensor *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnScatterAdd(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
