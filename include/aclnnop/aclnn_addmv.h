#ifndef FOOTHILL_ACLNN_ADDMV_H
#define FOOTHILL_ACLNN_ADDMV_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAddmvGetWorkspaceSize(const aclTensor *self, const aclTensor *mat,
                                                    const aclTensor *vec, const aclScalar *alpha,
                                                    const aclScalar *beta, aclTensor *out,
                                                    int8_t cubeMathType, uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAddmv(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
