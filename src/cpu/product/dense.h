/* Products of integers, doubles and complex numbers: one chain for each sum, in order. */
#pragma once

#include "cpu/product/blocks.h"

extern const struct fh_product_way fh_dense_way;
