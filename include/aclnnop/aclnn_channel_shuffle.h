#ifndef FOOTHILL_ACLNN_CHANNEL_SHUFFLE_H
#define FOOTHILL_ACLNN_CHANNEL_SHUFFLE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnChannelShuffleGetWorkspaceSize(const aclTensor *self, int64_t groups,
                                                             aclTensor *out,
                                                             uint64_t *workspaceSize,
                                                             aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnChannelShuffle(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

#endif
