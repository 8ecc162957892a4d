#ifndef FOOTHILL_ACLNN_REFLECTION_PAD1D_H
#define FOOTHILL_ACLNN_REFLECTION_PAD1D_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnReflectionPad1dGetWorkspaceSize(const aclTensor *self,
                                                              const aclIntArray *padding,
                                                              aclTensor *out,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnReflectionPad1d(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
