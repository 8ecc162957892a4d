#ifndef FOOTHILL_ACLNN_MULTILABEL_MARGIN_LOSS_H
#define FOOTHILL_ACLNN_MULTILABEL_MARGIN_LOSS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMultilabelMarginLossGetWorkspaceSize(
    const aclTensor *self, const aclTensor *target, int64_t reduction, aclTensor *out,
    aclTensor *isTarget, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMultilabelMarginLoss(void *workspace, uint64_t workspaceSize,
                                                   aclOpExecutor *executor, aclrtStream stream);

#endif
