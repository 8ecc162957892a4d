#ifndef FOOTHILL_ACLNN_MEDIAN_H
#define FOOTHILL_ACLNN_MEDIAN_H

#include "../aclnn/aclnn_base.h"

FOOTHILL_API aclnnStatus aclnnMedianDimGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                        bool keepDim, aclTensor *valuesOut,
                                                        aclTensor *indicesOut,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMedianDim(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnNanMedianDimGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                           bool keepDim, aclTensor *valuesOut,
                                                           aclTensor *indicesOut,
                                                           uint64_t *workspaceSize,
                                                           aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNanMedianDim(void *workspace, uint64_t workspaceSize,
                                           aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnMedianGetWorkspaceSize(const aclTensor *self, aclTensor *valuesOut,
                                                     uint64_t *workspaceSize,
                                                     aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnMedian(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream);

FOOTHILL_API aclnnStatus aclnnNanMedianGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor);
FOOTHILL_API aclnnStatus aclnnNanMedian(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream);

#endif
