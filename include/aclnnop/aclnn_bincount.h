#ifndef FOOTHILL_ACLNN_BINCOUNT_H
#define FOOTHILL_ACLNN_BINCOUNT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnBincountGetWorkspaceSize(const aclTensor *self,
                                                       const aclTensor *weightsOptional,
                                                       int64_t minlength, aclTensor *out,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBincount(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
