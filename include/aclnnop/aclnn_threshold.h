#ifndef FOOTHILL_ACLNN_THRESHOLD_H
#define FOOTHILL_ACLNN_THRESHOLD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnThresholdGetWorkspaceSize(const aclTensor *self,
                                                        const aclScalar *threshold,
                                                        const aclScalar *value, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnThreshold(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceThresholdGetWorkspaceSize(aclTensor *selfRef,
                                                               const aclScalar *threshold,
                                                               const aclScalar *value,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceThreshold(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

#endif
