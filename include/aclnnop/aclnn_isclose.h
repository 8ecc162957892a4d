#ifndef FOOTHILL_ACLNN_ISCLOSE_H
#define FOOTHILL_ACLNN_ISCLOSE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnIsCloseGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                                      double rtol, double atol, bool equalNan,
                                                      aclTensor *out, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnIsClose(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
