#pragma once

#include "cuda/library.h"

namespace foothill
{

/* A convolution step in the terms of the forward direction, with three spatial axes. */
struct convolution_problem {
    enum { X, W, Y, TENSORS };

    int written;
    char *data[TENSORS];
    int dims[TENSORS][2 + FH_SPATIAL_AXES];
    int stride[FH_SPATIAL_AXES], padding[FH_SPATIAL_AXES], dilation[FH_SPATIAL_AXES];
    int groups, rank; /* the rank counts the last spatial axes, which are in use */
    aclDataType dtype;
    bool adds; /* to what the written tensor holds */
};

bool has_cudnn();

/* For dense tensors. If it is DECLINED, nothing has been written. */
int convolve_by_cudnn(const stream_context &context, const convolution_problem &problem);

} // namespace foothill
