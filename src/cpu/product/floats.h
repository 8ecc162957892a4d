/* Products of FLOAT, FLOAT16 and BF16, in the order of kernels/products.h. */
#pragma once

#include "cpu/product/blocks.h"

struct fh_product_way fh_way_for_floats(const struct fh_plan *plan,
                                        const struct fh_matrices *matrices);
