#ifndef FOOTHILL_ACLNN_STD_H
#define FOOTHILL_ACLNN_STD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnStdGetWorkspaceSize(const aclTensor *self, const aclIntArray *dim,
                                                  int64_t correction, bool keepdim, aclTensor *out,
                                                  uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnStd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
