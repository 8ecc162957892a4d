#ifndef FOOTHILL_ACLNN_PUT_H
#define FOOTHILL_ACLNN_PUT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnInplacePutGetWorkspaceSize(aclTensor *selfRef, const aclTensor *index,
                                                         const aclTensor *source, bool accumulate,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplacePut(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
