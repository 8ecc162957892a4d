#ifndef FOOTHILL_ACLNN_TRACE_H
#define FOOTHILL_ACLNN_TRACE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnTraceGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                    uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnTrace(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
