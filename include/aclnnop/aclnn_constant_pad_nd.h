#ifndef FOOTHILL_ACLNN_CONSTANT_PAD_ND_H
#define FOOTHILL_ACLNN_CONSTANT_PAD_ND_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnConstantPadNdGetWorkspaceSize(const aclTensor *self,
                                                            const aclIntArray *pad,
                                                            const aclScalar *value, aclTensor *out,
                                                            uint64_t *workspaceSize,
                                                            aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnConstantPadNd(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream);

#endif
