#ifndef FOOTHILL_ACLNN_AMINMAX_DIM_H
#define FOOTHILL_ACLNN_AMINMAX_DIM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAminmaxDimGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                         bool keepDim, aclTensor *minOut,
                                                         aclTensor *maxOut, uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAminmaxDim(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
