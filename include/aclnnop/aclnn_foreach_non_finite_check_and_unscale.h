#ifndef FOOTHILL_ACLNN_FOREACH_NON_FINITE_CHECK_AND_UNSCALE_H
#define FOOTHILL_ACLNN_FOREACH_NON_FINITE_CHECK_AND_UNSCALE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnForeachNonFiniteCheckAndUnscaleGetWorkspaceSize(
    const aclTensorList *scaledGrads, const aclTensor *foundInf, const aclTensor *inScale,
    uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnForeachNonFiniteCheckAndUnscale(void *workspace,
                                                              uint64_t workspaceSize,
                                                              aclOpExecutor *executor,
                                                              aclrtStream stream);

#endif
