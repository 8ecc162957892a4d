#ifndef FOOTHILL_ACLNN_THNN_FUSED_LSTM_CELL_BACKWARD_H
#define FOOTHILL_ACLNN_THNN_FUSED_LSTM_CELL_BACKWARD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnThnnFusedLstmCellBackwardGetWorkspaceSize(
    const aclTensor *gradHyOptional, const aclTensor *gradCyOptional, const aclTensor *cx,
    const aclTensor *cy, const aclTensor *storage, bool hasBias, aclTensor *gradGatesOut,
    aclTensor *gradCxOut, aclTensor *gradBiasOut, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnThnnFusedLstmCellBackward(void *workspace, uint64_t workspaceSize,
                                                        aclOpExecutor *executor,
                                                        aclrtStream stream);

#endif
