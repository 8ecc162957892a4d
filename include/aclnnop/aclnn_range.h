#ifndef FOOTHILL_ACLNN_RANGE_H
#define FOOTHILL_ACLNN_RANGE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnRangeGetWorkspaceSize(const aclScalar *start, const aclScalar *end,
                                                    const aclScalar *step, aclTensor *out,
                                                    uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnRange(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
