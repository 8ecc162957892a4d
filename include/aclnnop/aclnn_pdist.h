#ifndef FOOTHILL_ACLNN_PDIST_H
#define FOOTHILL_ACLNN_PDIST_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnPdistGetWorkspaceSize(const aclTensor *self, float p, aclTensor *out,
                                                    uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnPdist(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
