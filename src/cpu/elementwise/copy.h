#pragma once

#include "plan/step.h"

/* Runs a copy, or a formula step for which fh_is_exact_unary holds. */
void fh_cpu_copy(const struct fh_step *step);
