/* Batches of matrices so small that packing one would take longer than multiplying it. */
#pragma once

#include "backend/matrices.h"

/* False if the matmul is of another kind, with nothing done. */
bool fh_multiply_tiny(const struct fh_step *step, const struct fh_matrices *matrices);
