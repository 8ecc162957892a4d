#ifndef FOOTHILL_ACLNN_ISIN_TENSOR_SCALAR_H
#define FOOTHILL_ACLNN_ISIN_TENSOR_SCALAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIsInTensorScalarGetWorkspaceSize(
    const aclTensor *element, const aclScalar *testElement, bool assumeUnique, bool invert,
    aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIsInTensorScalar(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
