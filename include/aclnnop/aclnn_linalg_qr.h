#ifndef FOOTHILL_ACLNN_LINALG_QR_H
#define FOOTHILL_ACLNN_LINALG_QR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLinalgQrGetWorkspaceSize(const aclTensor *self, int64_t mode,
                                                       aclTensor *Q, aclTensor *R,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLinalgQr(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

#endif
