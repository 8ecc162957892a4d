#ifndef FOOTHILL_ACLNN_BERNOULLI_H
#define FOOTHILL_ACLNN_BERNOULLI_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnBernoulliGetWorkspaceSize(const aclTensor *self,
                                                        const aclScalar *prob, int64_t seed,
                                                        int64_t offset, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBernoulli(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceBernoulliGetWorkspaceSize(const aclTensor *selfRef,
                                                               const aclScalar *prob, int64_t seed,
                                                               int64_t offset,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceBernoulli(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnBernoulliTensorGetWorkspaceSize(const aclTensor *self,
                                                              const aclTensor *prob, int64_t seed,
                                                              int64_t offset, aclTensor *out,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBernoulliTensor(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceBernoulliTensorGetWorkspaceSize(const aclTensor *selfRef,
                                                                     const aclTensor *prob,
                                                                     int64_t seed, int64_t offset,
                                                                     uint64_t *workspaceSize,
                                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceBernoulliTensor(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

#endif
