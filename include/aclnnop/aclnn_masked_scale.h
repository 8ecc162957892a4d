#ifndef FOOTHILL_ACLNN_MASKED_SCALE_H
#define FOOTHILL_ACLNN_MASKED_SCALE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMaskedScaleGetWorkspaceSize(const aclTensor *self,
                                                          const aclTensor *mask, float scale,
                                                          aclTensor *out, uint64_t *workspaceSize,
                                                          aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMaskedScale(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream);

#endif
