#ifndef FOOTHILL_ACLNN_FOREACH_ROUND_OFF_NUMBER_V2_H
#define FOOTHILL_ACLNN_FOREACH_ROUND_OFF_NUMBER_V2_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachRoundOffNumberV2GetWorkspaceSize(const aclTensorList *x,
                                                                      const aclScalar *roundMode,
                                                                      const aclTensorList *out,
                                                                      uint64_t *workspaceSize,
                                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachRoundOffNumberV2(void *workspace, uint64_t workspaceSize,
                                                      aclOpExecutor *executor, aclrtStream stream);

#endif
