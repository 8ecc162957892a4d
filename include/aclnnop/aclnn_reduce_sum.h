#ifndef FOOTHILL_ACLNN_REDUCE_SUM_H
#define FOOTHILL_ACLNN_REDUCE_SUM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor *self,
                                                        const aclIntArray *dims, bool keepDims,
                                                        aclDataType dtype, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnReduceSum(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
