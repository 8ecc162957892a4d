#ifndef FOOTHILL_ACLNN_SVD_H
#define FOOTHILL_ACLNN_SVD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSvdGetWorkspaceSize(const aclTensor *input, bool fullMatrices,
                                                  bool computeUV, aclTensor *sigma, aclTensor *u,
                                                  aclTensor *v, uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSvd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
