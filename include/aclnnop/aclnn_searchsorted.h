#ifndef FOOTHILL_ACLNN_SEARCHSORTED_H
#define FOOTHILL_ACLNN_SEARCHSORTED_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnSearchSortedGetWorkspaceSize(const aclTensor *sortedSequence,
                                                           const aclTensor *self, bool outInt32,
                                                           bool right,
                                                           const aclTensor *sorterOptional,
                                                           aclTensor *out, uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSearchSorted(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnSearchSortedsGetWorkspaceSize(const aclTensor *sortedSequence,
                                                            const aclScalar *self, bool outInt32,
                                                            bool right,
                                                            const aclTensor *sorterOptional,
                                                            aclTensor *out, uint64_t *workspaceSize,
                                                            aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnSearchSorteds(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream);

#endif
