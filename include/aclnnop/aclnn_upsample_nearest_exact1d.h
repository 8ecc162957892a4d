#ifndef FOOTHILL_ACLNN_UPSAMPLE_NEAREST_EXACT1D_H
#define FOOTHILL_ACLNN_UPSAMPLE_NEAREST_EXACT1D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUpsampleNearestExact1dGetWorkspaceSize(const aclTensor *self,
                                                                     const aclIntArray *outputSize,
                                                                     double scales, aclTensor *out,
                                                                     uint64_t *workspaceSize,
                                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUpsampleNearestExact1d(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

#endif
