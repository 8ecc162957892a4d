#ifndef FOOTHILL_ACLNN_PROD_H
#define FOOTHILL_ACLNN_PROD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnProdGetWorkspaceSize(const aclTensor *self, aclDataType dtype,
                                                   aclTensor *out, uint64_t *workspaceSize,
                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnProd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnProdDimGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                      bool keepDim, aclDataType dtype,
                                                      aclTensor *out, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnProdDim(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
