#ifndef FOOTHILL_ACLNN_CAT_H
#define FOOTHILL_ACLNN_CAT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnCatGetWorkspaceSize(const aclTensorList *tensors, int64_t dim,
                                                  aclTensor *out, uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnCat(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream);

#endif
