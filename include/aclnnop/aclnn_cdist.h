#ifndef FOOTHILL_ACLNN_CDIST_H
#define FOOTHILL_ACLNN_CDIST_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnCdistGetWorkspaceSize(const aclTensor *x1, const aclTensor *x2,
                                                    float p, int64_t computeMode, aclTensor *out,
                                                    uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnCdist(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
