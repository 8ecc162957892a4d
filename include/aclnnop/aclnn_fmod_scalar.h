#ifndef FOOTHILL_ACLNN_FMOD_SCALAR_H
#define FOOTHILL_ACLNN_FMOD_SCALAR_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnFmodScalarGetWorkspaceSize(const aclTensor *self,
                                                         const aclScalar *other, aclTensor *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnFmodScalar(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnInplaceFmodScalarGetWorkspaceSize(aclTensor *selfRef,
                                                                const aclScalar *other,
                                                                uint64_t *workspaceSize,
                                                                aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceFmodScalar(void *workspace, uint64_t workspaceSize,
                                                aclOpExecutor *executor, aclrtStream stream);

#endif
