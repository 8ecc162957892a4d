/* Products of integers, doubles and complex numbers: one chain for each sum, in order. */
#pragma once

#include "cpu/matmul/blocks.h"

extern const struct fh_matmul_method fh_dense_way;
