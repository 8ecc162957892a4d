#ifndef FOOTHILL_ACLNN_FILL_DIAGONAL_H
#define FOOTHILL_ACLNN_FILL_DIAGONAL_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnInplaceFillDiagonalGetWorkspaceSize(aclTensor *selfRef,
                                                                  const aclScalar *fillValue,
                                                                  bool wrap,
                                                                  uint64_t *workspaceSize,
                                                                  aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnInplaceFillDiagonal(void *workspace, uint64_t workspaceSize,
                                                  aclOpExecutor *executor, aclrtStream stream);

#endif
