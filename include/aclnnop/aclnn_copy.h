#ifndef FOOTHILL_ACLNN_COPY_H
#define FOOTHILL_ACLNN_COPY_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnInplaceCopyGetWorkspaceSize(aclTensor *selfRef, const aclTensor *src,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceCopy(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
