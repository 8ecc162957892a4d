#ifndef FOOTHILL_ACLNN_NAN_TO_NUM_H
#define FOOTHILL_ACLNN_NAN_TO_NUM_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnNanToNumGetWorkspaceSize(const aclTensor *self, float nan,
                                                       float posinf, float neginf, aclTensor *out,
                                                       uint64_t *workspaceSize,
                                                       aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNanToNum(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceNanToNumGetWorkspaceSize(aclTensor *selfRef, float nan,
                                                              float posinf, float neginf,
                                                              uint64_t *workspaceSize,
                                                              aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceNanToNum(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
