#ifndef FOOTHILL_ACLNN_SYNC_BATCH_NORM_GATHER_STATS_H
#define FOOTHILL_ACLNN_SYNC_BATCH_NORM_GATHER_STATS_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSyncBatchNormGatherStatsGetWorkspaceSize(
    const aclTensor *totalSum, const aclTensor *totalSquareSum, const aclTensor *sampleCount,
    aclTensor *mean, aclTensor *variance, float momentum, float eps, aclTensor *batchMean,
    aclTensor *batchInvstd, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSyncBatchNormGatherStats(void *workspace, uint64_t workspaceSize,
                                                       aclOpExecutor *executor, aclrtStream stream);

#endif
