#ifndef FOOTHILL_ACLNN_EMBEDDING_H
#define FOOTHILL_ACLNN_EMBEDDING_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnEmbeddingGetWorkspaceSize(const aclTensor *weight,
                                                        const aclTensor *indices, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnEmbedding(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
