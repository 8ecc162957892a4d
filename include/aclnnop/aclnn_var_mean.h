#ifndef FOOTHILL_ACLNN_VAR_MEAN_H
#define FOOTHILL_ACLNN_VAR_MEAN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnVarMeanGetWorkspaceSize(const aclTensor *self, const aclIntArray *dim,
                                                      int64_t correction, bool keepdim,
                                                      aclTensor *varOut, aclTensor *meanOut,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnVarMean(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
