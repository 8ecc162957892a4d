#ifndef FOOTHILL_ACLNN_MEAN_H
#define FOOTHILL_ACLNN_MEAN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMeanGetWorkspaceSize(const aclTensor *self, const aclIntArray *dim,
                                                   bool keepDim, aclDataType dtype, aclTensor *out,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMean(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

#endif
