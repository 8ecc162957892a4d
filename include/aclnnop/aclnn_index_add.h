#ifndef FOOTHILL_ACLNN_INDEX_ADD_H
#define FOOTHILL_ACLNN_INDEX_ADD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIndexAddGetWorkspaceSize(
    const aclTensor *self, int64_t dim, const aclTensor *index, const aclTensor *source,
    const aclScalar *alpha, aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIndexAdd(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
