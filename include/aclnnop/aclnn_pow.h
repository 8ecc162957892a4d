#ifndef FOOTHILL_ACLNN_POW_H
#define FOOTHILL_ACLNN_POW_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnPowTensorScalarGetWorkspaceSize(const aclTensor *self,
                                                              const aclScalar *exponent,
                                                              const aclTensor *out,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnPowTensorScalar(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplacePowTensorScalarGetWorkspaceSize(const aclTensor *self,
                                                                     const aclScalar *exponent,
                                                                     uint64_t *workspaceSize,
                                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplacePowTensorScalar(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnPowScalarTensorGetWorkspaceSize(const aclScalar *self,
                                                              const aclTensor *exponent,
                                                              const aclTensor *out,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnPowScalarTensor(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
