#ifndef FOOTHILL_ACLNN_INDEX_SELECT_H
#define FOOTHILL_ACLNN_INDEX_SELECT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIndexSelectGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                          const aclTensor *index, aclTensor *out,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIndexSelect(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
