/* Matmuls of FLOAT, FLOAT16 and BF16, in the order of summation of kernels/matmul.h. */
#pragma once

#include "cpu/matmul/blocks.h"

struct fh_matmul_method fh_method_for_floats(const struct fh_step *step,
                                             const struct fh_matrices *matrices);
