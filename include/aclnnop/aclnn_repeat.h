#ifndef FOOTHILL_ACLNN_REPEAT_H
#define FOOTHILL_ACLNN_REPEAT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRepeatGetWorkspaceSize(const aclTensor *self,
                                                     const aclIntArray *repeats, aclTensor *out,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRepeat(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

#endif
