#ifndef FOOTHILL_ACLNN_AFFINE_GRID_H
#define FOOTHILL_ACLNN_AFFINE_GRID_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnAffineGridGetWorkspaceSize(const aclTensor *theta,
                                                         const aclIntArray *size, bool alignCorners,
                                                         aclTensor *out, uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnAffineGrid(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
