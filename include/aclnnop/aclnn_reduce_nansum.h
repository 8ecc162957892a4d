#ifndef FOOTHILL_ACLNN_REDUCE_NANSUM_H
#define FOOTHILL_ACLNN_REDUCE_NANSUM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnReduceNansumGetWorkspaceSize(const aclTensor *self,
                                                           const aclIntArray *dim, bool keepDim,
                                                           aclDataType dtype, aclTensor *out,
                                                           uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnReduceNansum(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

#endif
