#ifndef FOOTHILL_ACLNN_DROPOUT_DO_MASK_H
#define FOOTHILL_ACLNN_DROPOUT_DO_MASK_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnDropoutDoMaskGetWorkspaceSize(const aclTensor *self,
                                                            const aclTensor *mask, double prob,
                                                            aclTensor *out, uint64_t *workspaceSize,
                                                            aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnDropoutDoMask(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream);

#endif
