/* A C of a few elements with a long K. Threads share K, since C is too small to cut (split-K). */
#pragma once

#include "cpu/matmul/blocks.h"

/* False if the step is not such a matmul. */
bool fh_multiply_as_dots(const struct fh_step *step, const struct fh_matrices *matrices);
