#ifndef FOOTHILL_ACLNN_MASKED_SCATTER_H
#define FOOTHILL_ACLNN_MASKED_SCATTER_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnInplaceMaskedScatterGetWorkspaceSize(aclTensor *selfRef,
                                                                   const aclTensor *mask,
                                                                   const aclTensor *source,
                                                                   uint64_t *workspaceSize,
                                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceMaskedScatter(void *workspace, uint64_t workspaceSize,
                                                   aclOpExecutor *executor, aclrtStream stream);

#endif
