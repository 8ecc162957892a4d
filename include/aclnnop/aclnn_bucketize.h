#ifndef FOOTHILL_ACLNN_BUCKETIZE_H
#define FOOTHILL_ACLNN_BUCKETIZE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnBucketizeGetWorkspaceSize(const aclTensor *self,
                                                        const aclTensor *boundaries, bool outInt32,
                                                        bool right, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnBucketize(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
