#ifndef FOOTHILL_ACLNN_REPEAT_INTERLEAVE_GRAD_H
#define FOOTHILL_ACLNN_REPEAT_INTERLEAVE_GRAD_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRepeatInterleaveGradGetWorkspaceSize(const aclTensor *yGrad,
                                                                   const aclTensor *repeats,
                                                                   int64_t axis, aclTensor *out,
                                                                   uint64_t *workspaceSize,
                                                                   aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRepeatInterleaveGrad(void *workspace, uint64_t workspaceSize,
                                                   aclOpExecutor *executor, aclrtStream stream);

#endif
