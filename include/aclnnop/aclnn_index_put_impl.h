#ifndef FOOTHILL_ACLNN_INDEX_PUT_IMPL_H
#define FOOTHILL_ACLNN_INDEX_PUT_IMPL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIndexPutImplGetWorkspaceSize(aclTensor *selfRef,
                                                           const aclTensorList *indices,
                                                           const aclTensor *values, bool accumulate,
                                                           bool unsafe, uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIndexPutImpl(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

#endif
