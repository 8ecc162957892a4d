#ifndef FOOTHILL_ACLNN_MASKED_SELECT_H
#define FOOTHILL_ACLNN_MASKED_SELECT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMaskedSelectGetWorkspaceSize(const aclTensor *self,
                                                           const aclTensor *mask, aclTensor *out,
                                                           uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMaskedSelect(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

#endif
