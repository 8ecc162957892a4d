#ifndef FOOTHILL_ACLNN_ADDBMM_H
#define FOOTHILL_ACLNN_ADDBMM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAddbmmGetWorkspaceSize(const aclTensor *self, const aclTensor *batch1,
                                                     const aclTensor *batch2, const aclScalar *beta,
                                                     const aclScalar *alpha, aclTensor *out,
                                                     int8_t cubeMathType, uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAddbmm(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
