#ifndef FOOTHILL_ACLNN_HISTC_H
#define FOOTHILL_ACLNN_HISTC_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnHistcGetWorkspaceSize(const aclTensor *self, int64_t bins,
                                                    const aclScalar *min, const aclScalar *max,
                                                    aclTensor *out, uint64_t *workspaceSize,
                                                    aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnHistc(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream);

#endif
