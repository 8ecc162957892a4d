/* A convolution by 1 x 1 filters is a product of matrices. */
#pragma once

#include "ops/core/builders.h"

/* For a step of the kind `convolution`, and its operands. */
bool fh_is_better_as_matmul(const struct fh_step *step, const fh_value *operands);
void fh_store_pointwise(struct fh_call *call, const struct fh_step *step, const fh_value *operands);
