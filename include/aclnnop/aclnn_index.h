#ifndef FOOTHILL_ACLNN_INDEX_H
#define FOOTHILL_ACLNN_INDEX_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIndexGetWorkspaceSize(const aclTensor *self,
                                                    const aclTensorList *indices, aclTensor *out,
                                                    uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIndex(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
