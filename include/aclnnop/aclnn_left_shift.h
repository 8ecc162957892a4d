#ifndef FOOTHILL_ACLNN_LEFT_SHIFT_H
#define FOOTHILL_ACLNN_LEFT_SHIFT_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnLeftShiftGetWorkspaceSize(const aclTensor *self,
                                                        const aclTensor *other, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLeftShift(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnLeftShiftsGetWorkspaceSize(const aclTensor *self,
                                                         const aclScalar *other, aclTensor *out,
                                                         uint64_t *workspaceSize,
                                                         aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnLeftShifts(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream);

#endif
