#ifndef FOOTHILL_ACLNN_TRIANGULAR_SOLVE_H
#define FOOTHILL_ACLNN_TRIANGULAR_SOLVE_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnTriangularSolveGetWorkspaceSize(
    const aclTensor *self, const aclTensor *A, bool upper, bool transpose, bool unitriangular,
    aclTensor *xOut, aclTensor *mOut, uint64_t *workspaceSize, aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnTriangularSolve(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#endif
