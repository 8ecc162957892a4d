#ifndef FOOTHILL_ACLNN_XLOGY_SCALAR_SELF_H
#define FOOTHILL_ACLNN_XLOGY_SCALAR_SELF_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnXLogYScalarSelfGetWorkspaceSize(const aclScalar *self,
                                                              const aclTensor *other,
                                                              aclTensor *out,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnXLogYScalarSelf(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
