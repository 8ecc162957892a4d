#ifndef FOOTHILL_ACLNN_RANDOM_H
#define FOOTHILL_ACLNN_RANDOM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnInplaceRandomGetWorkspaceSize(const aclTensor *selfRef, int64_t from,
                                                            int64_t to, int64_t seed,
                                                            int64_t offset, uint64_t *workspaceSize,
                                                            aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceRandom(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceRandomTensorGetWorkspaceSize(
    const aclTensor *selfRef, int64_t from, int64_t to, const aclTensor *seedTensor,
    const aclTensor *offsetTensor, int64_t offset, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceRandomTensor(void *workspace, uint64_t workspaceSize,
                                                  aclOpExecutor *executor, aclrtStream stream);

#endif
