#pragma once

#include "plan/step.h"

/* As fh_cpu_step's `run_or_fault`, once the target holds what it starts as. */
bool fh_cpu_flat_scatter(const struct fh_step *step, struct fh_fault *fault);
