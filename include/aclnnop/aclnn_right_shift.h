#ifndef FOOTHILL_ACLNN_RIGHT_SHIFT_H
#define FOOTHILL_ACLNN_RIGHT_SHIFT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRightShiftGetWorkspaceSize(const aclTensor *self,
                                                         const aclTensor *other, aclTensor *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRightShift(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
