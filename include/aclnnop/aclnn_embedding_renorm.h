#ifndef FOOTHILL_ACLNN_EMBEDDING_RENORM_H
#define FOOTHILL_ACLNN_EMBEDDING_RENORM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnEmbeddingRenormGetWorkspaceSize(aclTensor *selfRef,
                                                              const aclTensor *indices,
                                                              double maxNorm, double normType,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnEmbeddingRenorm(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
