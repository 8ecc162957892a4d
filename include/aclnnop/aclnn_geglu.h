#ifndef FOOTHILL_ACLNN_GEGLU_H
#define FOOTHILL_ACLNN_GEGLU_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnGeGluV3GetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                      int64_t approximate, bool activateLeft,
                                                      aclTensor *out, aclTensor *outGelu,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnGeGluV3(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
