#ifndef FOOTHILL_ACLNN_ISIN_H
#define FOOTHILL_ACLNN_ISIN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIsInScalarTensorGetWorkspaceSize(
    const aclScalar *element, const aclTensor *testElements, bool assumeUnique, bool invert,
    aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIsInScalarTensor(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
