#ifndef FOOTHILL_ACLNN_MULTINOMIAL_H
#define FOOTHILL_ACLNN_MULTINOMIAL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMultinomialGetWorkspaceSize(const aclTensor *self, int64_t numsamples,
                                                          bool replacement, int64_t seed,
                                                          int64_t offset, aclTensor *out,
                                                          uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMultinomial(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnMultinomialTensorGetWorkspaceSize(
    const aclTensor *self, int64_t numsamples, bool replacement, const aclTensor *seedTensor,
    const aclTensor *offsetTensor, int64_t offset, aclTensor *out, uint64_t *workspaceSize,
    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMultinomialTensor(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
