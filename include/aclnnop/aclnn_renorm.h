#ifndef FOOTHILL_ACLNN_RENORM_H
#define FOOTHILL_ACLNN_RENORM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRenormGetWorkspaceSize(const aclTensor *self, const aclScalar *p,
                                                     int64_t dim, const aclScalar *maxNorm,
                                                     aclTensor *out, uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRenorm(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceRenormGetWorkspaceSize(aclTensor *selfRef, const aclScalar *p,
                                                            int64_t dim, const aclScalar *maxNorm,
                                                            uint64_t *workspaceSize,
                                                            aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceRenorm(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream);

#endif
