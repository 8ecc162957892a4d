#ifndef FOOTHILL_ACLNN_THNN_FUSED_LSTM_CELL_H
#define FOOTHILL_ACLNN_THNN_FUSED_LSTM_CELL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnThnnFusedLstmCellGetWorkspaceSize(
    const aclTensor *inputGates, const aclTensor *hiddenGates, const aclTensor *cx,
    const aclTensor *inputBiasOptional, const aclTensor *hiddenBiasOptional, aclTensor *hyOut,
    aclTensor *cyOut, aclTensor *storageOut, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnThnnFusedLstmCell(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
