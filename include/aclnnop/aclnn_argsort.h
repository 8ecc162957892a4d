#ifndef FOOTHILL_ACLNN_ARGSORT_H
#define FOOTHILL_ACLNN_ARGSORT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnArgsortGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                      bool descending, aclTensor *out,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnArgsort(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
