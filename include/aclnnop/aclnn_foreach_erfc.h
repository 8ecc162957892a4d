#ifndef FOOTHILL_ACLNN_FOREACH_ERFC_H
#define FOOTHILL_ACLNN_FOREACH_ERFC_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachErfcGetWorkspaceSize(const aclTensorList *x,
                                                          const aclTensorList *out,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachErfc(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
