#ifndef FOOTHILL_ACLNN_FOREACH_POW_SCALAR_AND_TENSOR_H
#define FOOTHILL_ACLNN_FOREACH_POW_SCALAR_AND_TENSOR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachPowScalarAndTensorGetWorkspaceSize(const aclScalar *scalar,
                                                                        const aclTensorList *x,
                                                                        const aclTensorList *out,
                                                                        uint64_t *workspaceSize,
                                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachPowScalarAndTensor(void *workspace, uint64_t workspaceSize,
                                                        aclOpExecutor *executor,
                                                        aclrtStream stream);

#endif
