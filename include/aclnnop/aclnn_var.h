#ifndef FOOTHILL_ACLNN_VAR_H
#define FOOTHILL_ACLNN_VAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnVarCorrectionGetWorkspaceSize(const aclTensor *self,
                                                            const aclIntArray *dim,
                                                            int64_t correction, bool keepdim,
                                                            aclTensor *out, uint64_t *workspaceSize,
                                                            aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnVarCorrection(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream);

#endif
