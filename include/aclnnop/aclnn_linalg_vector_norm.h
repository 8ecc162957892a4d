#ifndef FOOTHILL_ACLNN_LINALG_VECTOR_NORM_H
#define FOOTHILL_ACLNN_LINALG_VECTOR_NORM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLinalgVectorNormGetWorkspaceSize(
    const aclTensor *self, const aclScalar *ord, const aclIntArray *dims, bool keepDims,
    aclDataType dtype, aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLinalgVectorNorm(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
