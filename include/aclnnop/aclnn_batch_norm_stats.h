#ifndef FOOTHILL_ACLNN_BATCH_NORM_STATS_H
#define FOOTHILL_ACLNN_BATCH_NORM_STATS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnBatchNormStatsGetWorkspaceSize(const aclTensor *input, double eps,
                                                             aclTensor *mean, aclTensor *invstd,
                                                             uint64_t *workspaceSize,
                                                             aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBatchNormStats(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

#endif
