#ifndef FOOTHILL_ACLNN_COMPLEX_H
#define FOOTHILL_ACLNN_COMPLEX_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnComplexGetWorkspaceSize(const aclTensor *real, const aclTensor *imag,
                                                      aclTensor *out, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnComplex(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream);

#endif
