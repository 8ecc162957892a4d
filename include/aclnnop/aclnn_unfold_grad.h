#ifndef FOOTHILL_ACLNN_UNFOLD_GRAD_H
#define FOOTHILL_ACLNN_UNFOLD_GRAD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnUnfoldGradGetWorkspaceSize(
    const aclTensor *gradOut, const aclIntArray *inputSizes, int64_t dim, int64_t size,
    int64_t step, const aclTensor *gradIn, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnUnfoldGrad(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
