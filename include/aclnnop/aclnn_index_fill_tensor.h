#ifndef FOOTHILL_ACLNN_INDEX_FILL_TENSOR_H
#define FOOTHILL_ACLNN_INDEX_FILL_TENSOR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIndexFillTensorGetWorkspaceSize(
    const aclTensor *self, int64_t dim, const aclIntArray *index, const aclScalar *value,
    aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIndexFillTensor(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceIndexFillTensorGetWorkspaceSize(
    aclTensor *selfRef, int64_t dim, const aclIntArray *index, const aclScalar *value,
    uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceIndexFillTensor(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

#endif
