/* The gradient of a max pooling. */
#pragma once

#include "plan/step.h"

bool fh_takes_max_gradient(const struct fh_step *step);
bool fh_make_max_gradient(const struct fh_step *step, int threads, struct fh_fault *fault);
