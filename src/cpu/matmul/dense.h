/* Matmuls of integers, doubles and complex numbers, with one accumulator for each element of C. */
#pragma once

#include "cpu/matmul/blocks.h"

extern const struct fh_matmul_method fh_dense_method;
