#ifndef FOOTHILL_ACLNN_AMINMAX_H
#define FOOTHILL_ACLNN_AMINMAX_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAminmaxGetWorkspaceSize(const aclTensor *self, const aclIntArray *dim,
                                                      bool keepDim, aclTensor *minOut,
                                                      aclTensor *maxOut, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAminmax(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
