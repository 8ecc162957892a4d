#ifndef FOOTHILL_ACLNN_INDEX_FILL_H
#define FOOTHILL_ACLNN_INDEX_FILL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIndexFillGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                        const aclTensor *index,
                                                        const aclScalar *value, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIndexFill(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceIndexFillGetWorkspaceSize(aclTensor *selfRef, int64_t dim,
                                                               const aclTensor *index,
                                                               const aclScalar *value,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceIndexFill(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
